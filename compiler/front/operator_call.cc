#include "compiler/front/operator_call.h"

#include <span>
#include <utility>

namespace hh::compiler {
namespace {

using Exprs = std::vector<Expr*>;

class Lowering {
 public:
  Lowering(Program& program, const Lambda* owner, Position at)
      : program_(program), owner_(owner), at_(at) {}

  Expr* Make(ExprKind kind, Exprs items, Op op = Op::kHalt, std::int32_t number = 0) {
    return program_.Add({kind, at_, std::move(items), op, number});
  }

  Expr* WithInteger(Op op, Expr* operand, std::int32_t number) {
    return Make(ExprKind::kArithmetic, {operand, program_.Integer(at_, number)}, op);
  }

  Expr* Arithmetic(Op op, Exprs items) {
    if (items.empty()) return program_.Integer(at_, op == Op::kMultiply ? 1 : 0);
    if (items.size() > 1) return Make(ExprKind::kArithmetic, std::move(items), op);
    if (op == Op::kSubtract) return WithInteger(Op::kMultiply, items[0], -1);
    if (op == Op::kDivide) return Arithmetic(op, {program_.Integer(at_, 1), items[0]});
    return WithInteger(Op::kAdd, items[0], 0);  // Only checks the type.
  }

  // In a chain each operand is evaluated once, and none after the first pair that fails.
  Expr* Compare(Op op, const Exprs& items) {
    if (items.empty()) return Make(ExprKind::kTrue, {});
    if (items.size() == 1) {
      return Make(ExprKind::kSequence, {Arithmetic(Op::kAdd, items), Make(ExprKind::kTrue, {})});
    }
    if (items.size() == 2) return Make(ExprKind::kCompare, items, op);
    Variable* first = program_.NewVariable(owner_);
    return Make(ExprKind::kSequence,
                {program_.Bind(first, items[0]), Chain(op, first, std::span(items).subspan(1))});
  }

  Expr* Builtin(const TargetBuiltin& builtin, Exprs items, const TargetBuiltin& print) {
    if (builtin.name == "tuple-index" && items[1]->kind == ExprKind::kInteger &&
        static_cast<std::uint32_t>(items[1]->number) < kMaxTupleFields) {
      return program_.Instruction(at_, Op::kField, {items[0]}, items[1]->number);
    }
    // These write each argument before they evaluate the next, but for a guest that may not print.
    if ((builtin.name == "print" || builtin.name == "panic") && items.size() > 1 && print.number) {
      for (Expr*& item : items)
        item = Builtin(&item == &items.back() ? builtin : print, {item}, print);
      return Make(ExprKind::kSequence, std::move(items));
    }
    return Make(ExprKind::kBuiltin, std::move(items), Op::kBuiltin, builtin.number.value_or(0));
  }

 private:
  Expr* Chain(Op op, Variable* previous, std::span<Expr* const> rest) {
    Expr* left = program_.Local(at_, previous);
    if (rest.size() == 1) return Make(ExprKind::kCompare, {left, rest[0]}, op);
    Variable* next = program_.NewVariable(owner_);
    Expr* holds = Make(ExprKind::kCompare, {left, program_.Local(at_, next)}, op);
    return Make(ExprKind::kSequence,
                {program_.Bind(next, rest[0]),
                 Make(ExprKind::kAnd, {holds, Chain(op, next, rest.subspan(1))})});
  }

  Program& program_;
  const Lambda* owner_;
  Position at_;
};

}  // namespace

Expr* CallOperator(Program& program, const PredefinedNames& predefined, const Lambda* owner,
                   Position at, const Operator& callee, Exprs arguments) {
  using Shape = Operator::Shape;
  Lowering lowering(program, owner, at);
  const std::size_t count = arguments.size();
  switch (callee.shape) {
    case Shape::kArithmetic:
      return lowering.Arithmetic(callee.op, std::move(arguments));
    case Shape::kComplement:
      return lowering.WithInteger(Op::kXor, arguments[0], -1);
    case Shape::kCompare:
      return lowering.Compare(callee.op, arguments);
    case Shape::kNot:
      return lowering.Make(ExprKind::kNot, std::move(arguments));
    case Shape::kIsKind:
      return lowering.Make(ExprKind::kIsKind, std::move(arguments), Op::kHalt,
                           static_cast<std::int32_t>(callee.kind));
    case Shape::kSame:
      return lowering.Make(ExprKind::kSame, std::move(arguments));
    case Shape::kInstruction:
      return program.Instruction(at, callee.op, std::move(arguments));
    case Shape::kTuple:
      return program.Instruction(at, count == 2 ? Op::kCons : Op::kTuple, std::move(arguments),
                                 count);
    case Shape::kBuiltin:
      break;
  }
  return lowering.Builtin(*callee.builtin, std::move(arguments),
                          *predefined.operators().at("print").builtin);
}

}  // namespace hh::compiler
