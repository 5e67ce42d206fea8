#include "compiler/back/codegen.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "compiler/back/instruction_forms.h"
#include "vm/milestone.h"

namespace hh::compiler {
namespace {

using Label = Assembler::Label;

constexpr Word kMaxNearConstant = 0xFFFF;

// Whether `number` can be the first operand of `op`.
bool Fits(std::int64_t number, Op op) {
  const std::int64_t half = std::int64_t{1} << (8 * SizeOf(FormatOf(op).operands[0]) - 1);
  return number >= -half && number < half;
}

std::uint32_t Bits(const node::Integer& integer) {
  return static_cast<std::uint32_t>(integer.value);
}

bool Reads(const Expr& expr, const Variable* variable) {
  const ConstExprSpan children = expr.children();
  return VariableOf(expr) == variable ||
         std::any_of(children.begin(), children.end(),
                     [variable](const Expr* child) { return Reads(*child, variable); });
}

ConstExprSpan AllButLast(ConstExprSpan exprs) { return exprs.first(exprs.size() - 1); }

bool IsPanicMilestone(const Expr& expr) {
  return IsBuiltinCall(expr, BuiltinId::kMilestone) &&
         IsInteger(*expr.As<node::BuiltinCall>().arguments.front(),
                   static_cast<std::int32_t>(Milestone::kPanicBegins));
}

class Generator {
 public:
  Generator(const Lambda* self, ImageTables& tables)
      : self_(self), tables_(tables), code_(ParameterCount(self)) {
    if (self == nullptr) return;
    parameters_ = self->Inputs();
    for (std::uint32_t slot = 0; slot < parameters_.size(); ++slot)
      slots_[parameters_[slot]] = slot;
  }

  // Emits code that leaves the value of `expr` in the accumulator and the stack as it was. If
  // `is_tail`, the code returns the value from the function instead.
  void Generate(const Expr& expr, bool is_tail) {
    if (!code_.reachable()) return;
    if (code_.frame() > kMaxNumbered) FailFrameTooLarge(expr.at);
    Dispatch(expr, is_tail);
    // The assembler drops this if the code has already returned or made a tail call on every path.
    if (is_tail) code_.Emit(expr.at, Op::kReturn);
  }

  Assembler Finish(Position at) {
    code_.Emit(at, Op::kHalt);  // Reachable only at the top level.
    if (code_.frame() > kMaxNumbered) FailFrameTooLarge(at);
    return std::move(code_);
  }

 private:
  static std::size_t ParameterCount(const Lambda* lambda) {
    return lambda == nullptr ? 0 : lambda->parameters.size() + lambda->captures.size();
  }

  [[noreturn]] static void FailFrameTooLarge(Position at) {
    throw CompileError(at, "more than " + std::to_string(kMaxNumbered) +
                               " variables and pending values in one function");
  }

  void Evaluate(const Expr& expr) { Generate(expr, false); }

  // Leaves the last value in the accumulator and the others on the stack.
  void EvaluateAll(ConstExprSpan exprs) {
    for (std::size_t i = 0; i < exprs.size(); ++i) {
      if (i > 0) code_.Emit(exprs[i]->at, Op::kPush);
      Evaluate(*exprs[i]);
    }
  }

  // Returns the slot of `expr`, if it is a variable whose slot fits in the one byte that fused
  // instructions have for it.
  std::optional<std::uint32_t> SlotOf(const Expr& expr) const {
    const auto* local = expr.TryAs<node::Local>();
    if (local == nullptr) return std::nullopt;
    const std::uint32_t slot = slots_.at(local->variable);
    return slot <= kMaxByte ? std::optional(slot) : std::nullopt;
  }

  void Dispatch(const Expr& expr, bool is_tail) {
    const Position at = expr.at;
    switch (expr.kind()) {
      case ExprKind::kInteger:
        return Integer(at, expr.As<node::Integer>());
      case ExprKind::kNil:
        return code_.Emit(at, Op::kNil);
      case ExprKind::kTrue:
        return code_.Emit(at, Op::kTrue);
      case ExprKind::kUnset:
        return code_.Emit(at, Op::kUnset);
      case ExprKind::kDatum:
        return Constant(at, expr.As<node::Datum>().constant);
      case ExprKind::kLocal: {
        const std::uint32_t slot = slots_.at(expr.As<node::Local>().variable);
        return code_.Emit(at, slot <= kMaxByte ? Op::kLoad : Op::kLoadWide, {slot});
      }
      case ExprKind::kGetGlobal:
        return code_.Emit(at, Op::kGlobal,
                          {tables_.globals.NumberOf(expr.As<node::GetGlobal>().global, at)});
      case ExprKind::kSetGlobal: {
        const auto& set = expr.As<node::SetGlobal>();
        Evaluate(*set.value);
        return code_.Emit(at, Op::kSetGlobal, {tables_.globals.NumberOf(set.global, at)});
      }
      case ExprKind::kSequence:
        return Sequence(at, expr.As<node::Sequence>(), is_tail);
      case ExprKind::kIf: {
        const auto& branch = expr.As<node::If>();
        return Choose(*branch.condition(), *branch.then(), *branch.otherwise(), is_tail);
      }
      case ExprKind::kLogical:
        return ShortCircuit(at, expr.As<node::Logical>(), is_tail);
      // The VM has these only as conditional jumps.
      case ExprKind::kNot:
      case ExprKind::kIsKind:
      case ExprKind::kSame:
      case ExprKind::kCompare:
        return Choose(expr, Expr(at, node::True{}), Expr(at, node::Nil{}), is_tail);
      case ExprKind::kArithmetic:
        return Arithmetic(at, expr.As<node::Arithmetic>());
      case ExprKind::kPrimitive:
        return Primitive(at, expr.As<node::Primitive>());
      case ExprKind::kField:
        Evaluate(*expr.As<node::Field>().tuple);
        return code_.Emit(at, Op::kField, {expr.As<node::Field>().index});
      case ExprKind::kBuiltinCall:
        return BuiltinCall(at, expr.As<node::BuiltinCall>());
      case ExprKind::kClosure:
        return Closure(at, expr.As<node::Closure>());
      case ExprKind::kCall:
        return Call(at, expr.As<node::Call>(), is_tail);
      case ExprKind::kCallValue:
        return CallValue(at, expr.As<node::CallValue>(), is_tail);
      case ExprKind::kApply:
        EvaluateAll(expr.children());
        return code_.Emit(at, Op::kApply);
      case ExprKind::kCatch:
        return Catch(at, expr.As<node::Catch>(), is_tail);
      case ExprKind::kThrow:
        return code_.Emit(at, Op::kThrow, {tables_.tags.NumberOf(expr.As<node::Throw>().tag, at)});
      case ExprKind::kBind:  // `Sequence` handles it.
        Unreachable();
    }
  }

  void Integer(Position at, const node::Integer& integer) {
    const Op op = std::in_range<std::int8_t>(integer.value)    ? Op::kInt8
                  : std::in_range<std::int16_t>(integer.value) ? Op::kInt16
                                                               : Op::kInt32;
    code_.Emit(at, op, {Bits(integer)});
  }

  void Constant(Position at, Word constant) {
    const Word relocated = tables_.constants.Relocate(constant);
    code_.Emit(at, relocated <= kMaxNearConstant ? Op::kConstant : Op::kConstantFar, {relocated});
  }

  void Closure(Position at, const node::Closure& closure) {
    if (closure.captures.empty()) return Constant(at, tables_.closures.at(closure.lambda));
    EvaluateAll(closure.captures);
    code_.Emit(at, Op::kClosure, {tables_.functions.NumberOf(closure.lambda, at)},
               closure.captures.size());
  }

  void Primitive(Position at, const node::Primitive& primitive) {
    const auto count = static_cast<std::uint32_t>(primitive.operands.size());
    EvaluateAll(primitive.operands);
    switch (primitive.op) {
      case PrimitiveOp::kCar:
        return code_.Emit(at, Op::kCar);
      case PrimitiveOp::kCdr:
        return code_.Emit(at, Op::kCdr);
      case PrimitiveOp::kCons:
        return code_.Emit(at, Op::kCons);
      case PrimitiveOp::kTuple:
        return count == 2 ? code_.Emit(at, Op::kCons) : code_.Emit(at, Op::kTuple, {count}, count);
      case PrimitiveOp::kList:
        return code_.Emit(at, Op::kList, {count}, count);
      case PrimitiveOp::kCheckSet:
        return code_.Emit(at, Op::kCheckSet);
      case PrimitiveOp::kHalt:
        return code_.Emit(at, Op::kHalt);
    }
  }

  void BuiltinCall(Position at, const node::BuiltinCall& call) {
    if (TryDictionaryInstruction(at, call)) return;
    const auto count = static_cast<std::uint32_t>(call.arguments.size());
    EvaluateAll(call.arguments);
    code_.Emit(at, Op::kBuiltin, {call.number, count}, count);
  }

  // Reading or updating a dictionary has an instruction of its own if the key is a constant symbol.
  // Returns whether it was emitted.
  bool TryDictionaryInstruction(Position at, const node::BuiltinCall& call) {
    if (call.id != BuiltinId::kDictGet && call.id != BuiltinId::kDictPut) return false;
    const Expr& dictionary = *call.arguments[0];
    const auto* key = call.arguments[1]->TryAs<node::Datum>();
    const Expr& value = *call.arguments[2];  // For a lookup, this is the default.
    if (key == nullptr || KindOf(key->constant) != Kind::kSymbol) return false;
    const Word symbol = tables_.constants.Relocate(key->constant);
    const bool is_lookup = call.id == BuiltinId::kDictGet;
    if (symbol > kMaxNearConstant || (is_lookup && !value.Is<node::Nil>())) return false;
    Evaluate(dictionary);
    if (!is_lookup) {
      code_.Emit(value.at, Op::kPush);
      Evaluate(value);
    }
    code_.Emit(at, is_lookup ? Op::kLookup : Op::kUpdate, {symbol});
    return true;
  }

  void Arithmetic(Position at, const node::Arithmetic& arithmetic) {
    const ArithmeticForms forms = FormsOf(arithmetic.op);
    Exprs operands = arithmetic.operands;
    // A literal or a variable can be fused into the instruction only as its right operand. Reading
    // one has no effect, so it does no harm to read it later.
    if (forms.commutes && !operands[1]->Is<node::Integer>() &&
        (operands[0]->Is<node::Integer>() || (forms.with_slot && SlotOf(*operands[0])))) {
      std::swap(operands[0], operands[1]);
    }
    Evaluate(*operands[0]);
    for (const Expr* operand : ConstExprSpan(operands).subspan(1)) {
      const auto* literal = operand->TryAs<node::Integer>();
      const std::optional<std::uint32_t> slot = SlotOf(*operand);
      if (literal != nullptr && forms.with_integer && Fits(literal->value, *forms.with_integer)) {
        code_.Emit(at, *forms.with_integer, {Bits(*literal)});
      } else if (literal != nullptr && arithmetic.op == ArithmeticOp::kSubtract &&
                 Fits(-std::int64_t{literal->value}, Op::kAddInt)) {
        code_.Emit(at, Op::kAddInt, {0 - Bits(*literal)});
      } else if (slot && forms.with_slot) {
        code_.Emit(at, *forms.with_slot, {*slot});
      } else {
        code_.Emit(at, Op::kPush);
        Evaluate(*operand);
        code_.Emit(at, forms.popping);
      }
    }
  }

  // Returns the slot that the value is in.
  std::uint32_t PushValueOf(const Expr& expr) {
    Evaluate(expr);
    code_.Emit(expr.at, Op::kPush);
    return code_.depth() - 1;
  }

  void Drop(Position at, std::uint32_t slots) {
    for (; slots > 0; slots -= std::min(slots, kMaxByte)) {
      code_.Emit(at, Op::kDrop, {std::min(slots, kMaxByte)});
    }
  }

  void Sequence(Position at, const node::Sequence& sequence, bool is_tail) {
    std::uint32_t bound = 0;
    for (const Expr* step : AllButLast(sequence.steps)) {
      if (const auto* bind = step->TryAs<node::Bind>()) {
        slots_[bind->variable] = PushValueOf(*bind->value);
        ++bound;
      } else if (tables_.marks_panics || !IsPanicMilestone(*step)) {
        Evaluate(*step);
      }
    }
    Generate(*sequence.steps.back(), is_tail);
    Drop(at, bound);
  }

  void Choose(const Expr& condition, const Expr& yes, const Expr& no, bool is_tail) {
    const Label otherwise = code_.NewLabel();
    const Label end = code_.NewLabel();
    JumpIf(false, condition, otherwise);
    Generate(yes, is_tail);
    code_.Emit(yes.at, Op::kJump, {end});
    code_.Place(otherwise);
    Generate(no, is_tail);
    code_.Place(end);
  }

  void ShortCircuit(Position at, const node::Logical& logical, bool is_tail) {
    const Label end = code_.NewLabel();
    for (const Expr* operand : AllButLast(logical.operands)) {
      Evaluate(*operand);
      code_.Emit(at, DecidingTruth(logical.op) ? Op::kJumpIfTrue : Op::kJumpIfFalse, {end});
    }
    Generate(*logical.operands.back(), is_tail);
    code_.Place(end);
  }

  void Catch(Position at, const node::Catch& catcher, bool is_tail) {
    const Label end = code_.NewLabel();
    Evaluate(*catcher.body());
    code_.Emit(at, Op::kCatch, {tables_.tags.NumberOf(catcher.tag, at), end});
    Generate(*catcher.handler(), is_tail);
    code_.Place(end);
  }

  // Emits code that jumps to `target` if the truth of `expr` is `wanted`. Where it can, it does so
  // without computing a value.
  void JumpIf(bool wanted, const Expr& expr, Label target) {
    const Position at = expr.at;
    if (const auto* negation = expr.TryAs<node::Not>()) {
      JumpIf(!wanted, *negation->operand, target);
    } else if (const auto* logical = expr.TryAs<node::Logical>()) {
      const bool decides = DecidingTruth(logical->op);
      const Label past = code_.NewLabel();
      for (const Expr* operand : AllButLast(logical->operands))
        JumpIf(decides, *operand, decides == wanted ? target : past);
      JumpIf(wanted, *logical->operands.back(), target);
      code_.Place(past);
    } else if (const auto* compare = expr.TryAs<node::Compare>()) {
      JumpOnComparison(wanted ? compare->comparison : FormsOf(compare->comparison).negated, expr,
                       target);
    } else if (const auto* test = expr.TryAs<node::IsKind>()) {
      Evaluate(*test->operand);
      code_.Emit(at, wanted ? Op::kJumpIfKind : Op::kJumpUnlessKind,
                 {static_cast<std::uint32_t>(test->kind), target});
    } else if (const auto* same = expr.TryAs<node::Same>()) {
      if (const auto slot = SlotOf(*same->left()); slot && same->right()->Is<node::Nil>()) {
        code_.Emit(at, wanted ? Op::kJumpIfNil : Op::kJumpUnlessNil, {*slot, target});
      } else {
        EvaluateAll(expr.children());
        code_.Emit(at, wanted ? Op::kJumpIfSame : Op::kJumpUnlessSame, {target});
      }
    } else {
      Evaluate(expr);
      code_.Emit(at, wanted ? Op::kJumpIfTrue : Op::kJumpIfFalse, {target});
    }
  }

  // Emits code that jumps to `target` if `comparison` holds for the operands of the `Compare` node
  // `expr`.
  void JumpOnComparison(Comparison comparison, const Expr& expr, Label target) {
    const ComparisonForms forms = FormsOf(comparison);
    const Expr& left = *expr.As<node::Compare>().left();
    const Expr& right = *expr.As<node::Compare>().right();
    const std::optional<std::uint32_t> left_slot = SlotOf(left);
    const std::optional<std::uint32_t> right_slot = SlotOf(right);
    const auto* literal = right.TryAs<node::Integer>();
    if (left_slot && literal != nullptr && std::in_range<std::int8_t>(literal->value)) {
      code_.Emit(expr.at, forms.with_integer, {*left_slot, Bits(*literal), target});
    } else if (right_slot) {
      Evaluate(left);
      code_.Emit(expr.at, forms.with_slot, {*right_slot, target});
    } else if (left_slot) {
      Evaluate(right);
      code_.Emit(expr.at, FormsOf(forms.mirrored).with_slot, {*left_slot, target});
    } else {
      EvaluateAll(expr.children());
      code_.Emit(expr.at, forms.popping, {target});
    }
  }

  void Call(Position at, const node::Call& call, bool is_tail) {
    const std::uint32_t callee = tables_.functions.NumberOf(call.callee, at);
    if (is_tail && call.callee == self_ && callee <= kMaxByte && TryLoop(at, call.arguments))
      return;
    EvaluateAll(call.arguments);
    const Op plain_call = callee <= kMaxByte ? Op::kCall : Op::kCallFar;
    code_.Emit(at, is_tail && !call.callee->is_outlined ? Op::kTailCall : plain_call, {callee},
               call.arguments.size());
  }

  // Compiles a tail call of the function itself as a loop, and returns whether it could. Only the
  // parameters that change are stored. Each is stored at once, unless a later argument still reads
  // its old value.
  bool TryLoop(Position at, ConstExprSpan arguments) {
    std::vector<std::uint32_t> changed;
    for (std::uint32_t slot = 0; slot < arguments.size(); ++slot) {
      if (VariableOf(*arguments[slot]) != parameters_[slot]) changed.push_back(slot);
    }
    if (changed.empty() || changed.back() > kMaxByte) return false;

    std::vector<std::uint32_t> postponed;
    for (const std::uint32_t slot : std::span(changed).first(changed.size() - 1)) {
      Evaluate(*arguments[slot]);
      if (std::any_of(arguments.begin() + slot + 1, arguments.end(),
                      [&](const Expr* later) { return Reads(*later, parameters_[slot]); })) {
        code_.Emit(at, Op::kPush);
        postponed.push_back(slot);
      } else {
        code_.Emit(at, Op::kStore, {slot});
      }
    }
    Evaluate(*arguments[changed.back()]);
    for (; !postponed.empty(); postponed.pop_back()) {
      code_.Emit(at, Op::kPopInto, {postponed.back()});
    }
    code_.Emit(at, Op::kLoop, {changed.back(), tables_.functions.NumberOf(self_, at)});
    return true;
  }

  void CallValue(Position at, const node::CallValue& call, bool is_tail) {
    const std::optional<std::uint32_t> variable = SlotOf(*call.function());
    const std::uint32_t slot = variable ? *variable : PushValueOf(*call.function());
    const auto count = static_cast<std::uint32_t>(call.arguments().size());
    EvaluateAll(call.arguments());
    code_.Emit(at, is_tail ? Op::kTailCallValue : Op::kCallValue, {slot, count}, count);
    if (!variable) Drop(at, 1);
  }

  const Lambda* self_;  // Null at the top level.
  ImageTables& tables_;
  Assembler code_;
  std::vector<Variable*> parameters_;
  std::unordered_map<const Variable*, std::uint32_t> slots_;
};

}  // namespace

Assembler GenerateTopLevel(std::span<Lambda* const> statements, ImageTables& tables) {
  Generator generator(nullptr, tables);
  for (const Lambda* statement : statements) {
    if (!statement->body->Is<node::Nil>()) generator.Generate(*statement->body, false);
  }
  return generator.Finish({});
}

Assembler GenerateFunction(const Lambda& lambda, ImageTables& tables) {
  Generator generator(&lambda, tables);
  generator.Generate(*lambda.body, true);
  return generator.Finish(lambda.at);
}

}  // namespace hh::compiler
