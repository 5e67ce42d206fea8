#include "compiler/optimiser/evaluation.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "compiler/ir/limits.h"
#include "vm/builtins/core.h"
#include "vm/context.h"
#include "vm/image.h"

namespace hh::compiler {
namespace {

constexpr std::size_t kHeapWords = std::size_t{1} << 23;
constexpr std::size_t kStackSlots = std::size_t{1} << 17;
constexpr std::size_t kSpareSlots = 2;
constexpr int kMaxDepth = 1500;
// Limits for the whole program, so that many failed evaluations cannot make a compilation slow.
constexpr std::int64_t kBaseSteps = 2000000;
constexpr std::int64_t kStepsInRom = 200000000;
constexpr std::int64_t kStepsPerExpression = 50;

}  // namespace

// Interprets the tree. Values are kept on the VM's stack, where the collector finds them. A method
// that returns false has given up.
class Evaluator::Interpreter final : private Host {
 public:
  Interpreter(Program& program, const Target& target, bool in_rom)
      : program_(program),
        steps_left_(in_rom ? kStepsInRom
                           : kBaseSteps + kStepsPerExpression *
                                              static_cast<std::int64_t>(program.exprs.size())) {
    for (const TargetBuiltin& builtin : target.builtins) {
      for (const Declaration& pure : builtins::kPure) {
        if (builtin.number && pure.name == builtin.name) builtins_.emplace(*builtin.number, pure);
      }
    }
    context_.host = this;
    context_.roots = context_.globals = stack_.get();
    context_.returns = stack_.get() + kStackSlots;
    context_.heap = Heap({memory_.get(), kHeapWords}, kHeapWords * sizeof(Word));
  }

  Expr* Evaluate(const Expr& expr, Limits limits) {
    Heap& heap = context_.heap;
    heap.Reset(program_.constants.words());
    context_.sp = context_.globals;
    if (steps_left_ <= 0) return nullptr;
    const auto steps = static_cast<std::int32_t>(std::min<std::int64_t>(limits.steps, steps_left_));
    context_.fuel = steps;
    Frame frame;
    const bool succeeded = Push(&expr, frame, 0);
    steps_left_ -= steps - context_.fuel;  // A builtin may have left the fuel below zero.
    if (!succeeded) return nullptr;

    if (Top().Is(Kind::kInt)) return program_.Integer(expr.at, Top().number());
    if (Top().Is(Kind::kSpecial)) return program_.Bool(expr.at, Top().IsTrue());
    if (Top().Is(Kind::kFunction) && LengthOf(*heap.Object(Top())) == 1) {
      return program_.Add(expr.at, node::Closure{&LambdaOf(Top())});
    }
    if (PointsIntoHeap(Top().word()) && !Top().Is(Kind::kString) && !limits.allows_structures)
      return nullptr;
    context_.Collect(Context::kAllGarbage);
    // Keep room for a constant closure of every function, since the linker may add those.
    const std::size_t taken =
        program_.constants.bytes() + (2 * program_.lambdas.size() + kTextsIndex) * sizeof(Word);
    const std::size_t bytes = heap.used_words() * sizeof(Word);
    if (bytes > limits.bytes || (bytes > 0 && taken + bytes > kMaxConstantBytes)) return nullptr;
    return program_.Add(expr.at, node::Datum{program_.constants.CopyFromHeap(
                                     {memory_.get(), heap.used_words()}, Top().word())});
  }

 private:
  // A running function: where each of its variables is on the stack.
  using Frame = std::unordered_map<const Variable*, const Value*>;

  bool Write(Bytes /*bytes*/) override { return false; }
  std::uint32_t Microseconds() override { return 0; }

  Value Top() const { return context_.sp[-1]; }
  Lambda& LambdaOf(Value closure) const {
    return program_.lambdas[context_.heap.Object(closure)[1] >> 1];
  }

  // Replaces all slots from `start` to the top of the stack by `value`.
  bool SetResult(Value* start, Value value) {
    *start = value;
    context_.sp = start + 1;
    return true;
  }
  bool SetResult(Value* start, Error error) {
    return error == Error::kNone && SetResult(start, context_.result);
  }

  bool HasRoom(std::size_t slots) const { return context_.Scratch().size() > slots + kSpareSlots; }

  // Evaluates `expr` and pushes its value. Code in tail position is run by the loop and not by
  // recursion, so a tail call takes no C++ stack. After the first such call, variables are in
  // `callee_frame`.
  bool Push(const Expr* expr, Frame& outer, int depth) {
    Value* const start = context_.sp;
    Frame callee_frame;
    Frame* frame = &outer;
    const auto push = [&](const Expr* child) { return Push(child, *frame, depth + 1); };
    while (true) {
      const ConstExprSpan children = expr->children();
      if (--context_.fuel < 0 || depth > kMaxDepth || !HasRoom(children.size())) return false;
      if (const auto* branch = expr->TryAs<node::If>()) {
        if (!push(branch->condition())) return false;
        expr = (--context_.sp)->IsTrue() ? branch->then() : branch->otherwise();
      } else if (expr->Is<node::Sequence>()) {
        for (const Expr* step : children.first(children.size() - 1)) {
          const auto* bind = step->TryAs<node::Bind>();
          if (!push(bind != nullptr ? bind->value : step)) return false;
          if (bind != nullptr) (*frame)[bind->variable] = context_.sp - 1;
        }
        expr = children.back();
      } else if (const auto* logical = expr->TryAs<node::Logical>()) {
        for (const Expr* operand : children.first(children.size() - 1)) {
          if (!push(operand)) return false;
          if (Top().IsTrue() == DecidingTruth(logical->op)) return SetResult(start, Top());
        }
        expr = children.back();
      } else {
        Value* const arguments = context_.sp;
        if (expr->Is<node::Catch>() || !std::all_of(children.begin(), children.end(), push))
          return false;
        if (!IsAnyCall(*expr)) return Compute(*expr, *frame, arguments) && SetResult(start, Top());
        const Lambda* callee =
            expr->Is<node::Call>() ? FunctionOf(*expr) : PrepareCall(*expr, arguments);
        if (callee == nullptr) return false;
        if (arguments != start) context_.sp = std::copy(arguments, context_.sp, start);
        frame = &callee_frame;
        Value* slot = start;
        for (const Variable* input : callee->Inputs()) callee_frame[input] = slot++;
        expr = callee->body;
      }
    }
  }

  // Replaces a closure and its arguments on the stack by the inputs of its function. Returns that
  // function, or null if the call would fail.
  const Lambda* PrepareCall(const Expr& call, Value* closure) {
    const Heap& heap = context_.heap;
    if (!closure->Is(Kind::kFunction)) return nullptr;
    const Lambda& callee = LambdaOf(*closure);
    if (!(call.Is<node::Apply>() ? Spread(callee) : GatherRest(callee, closure + 1)))
      return nullptr;
    if (!HasRoom(callee.captures.size())) return nullptr;
    context_.Spend(Context::kBytesPerStep * callee.captures.size());
    for (const Word field : std::span(heap.Object(*closure) + 2, callee.captures.size()))
      *context_.sp++ = heap.Unpack(field);
    context_.sp = std::copy(closure + 1, context_.sp, closure);
    return &callee;
  }

  bool GatherRest(const Lambda& callee, Value* arguments) {
    Value* const rest = arguments + callee.arity();
    if (!callee.has_rest) return context_.sp == rest;
    return context_.sp >= rest && SetResult(rest, context_.GiveList(rest));
  }

  // Replaces the list on top of the stack by the parameters of `callee`. As in the VM, a rest
  // parameter shares the list's tail, which `eq?` can tell from a copy.
  bool Spread(const Lambda& callee) {
    const Heap& heap = context_.heap;
    Value list = *--context_.sp;
    if (!HasRoom(callee.parameters.size())) return false;
    for (std::size_t i = 0; i < callee.arity(); ++i) {
      if (!list.Is(Kind::kPair)) return false;
      *context_.sp++ = heap.Unpack(heap.Object(list)[0]);
      list = heap.Unpack(heap.Object(list)[1]);
    }
    context_.Spend(Context::kBytesPerStep * callee.arity());
    if (callee.has_rest) {
      *context_.sp++ = list;
      while (list.Is(Kind::kPair) && --context_.fuel >= 0) list = heap.Unpack(heap.Object(list)[1]);
    }
    return list == Value::Nil();
  }

  // Replaces the values of the children of `expr`, which start at `arguments`, by its result.
  bool Compute(const Expr& expr, Frame& frame, Value* arguments) {
    const std::span<Value> values = context_.From(arguments);
    const auto truth = [&](bool holds) { return SetResult(arguments, Value::Bool(holds)); };
    const bool are_integers =
        std::all_of(values.begin(), values.end(), [](Value value) { return value.Is(Kind::kInt); });
    switch (expr.kind()) {
      case ExprKind::kInteger:
        return SetResult(arguments, Value::Int(expr.As<node::Integer>().value));
      case ExprKind::kNil:
        return truth(false);
      case ExprKind::kTrue:
        return truth(true);
      case ExprKind::kDatum:
        return SetResult(arguments, Value::Of(expr.As<node::Datum>().constant));
      case ExprKind::kLocal:
        return SetResult(arguments, *frame.at(expr.As<node::Local>().variable));
      case ExprKind::kGetGlobal: {
        const Expr* constant = expr.As<node::GetGlobal>().global->constant;
        return constant != nullptr && Compute(*constant, frame, arguments);
      }
      case ExprKind::kNot:
        return truth(!values[0].IsTrue());
      case ExprKind::kIsKind:
        return truth(values[0].Is(expr.As<node::IsKind>().kind));
      case ExprKind::kSame: {
        const std::optional<bool> is_same = AreSame(values[0], values[1]);
        return is_same.has_value() && truth(*is_same);
      }
      case ExprKind::kCompare:
        return are_integers && truth(Holds(expr.As<node::Compare>().comparison, values[0].number(),
                                           values[1].number()));
      case ExprKind::kArithmetic:
        return are_integers && Accumulate(expr.As<node::Arithmetic>().op, values);
      case ExprKind::kPrimitive:
        return ComputePrimitive(expr.As<node::Primitive>().op, arguments);
      case ExprKind::kField:
        return ReadField(arguments, expr.As<node::Field>().index);
      case ExprKind::kClosure:
        return SetResult(arguments, context_.GiveClosure(FunctionOf(expr)->id, arguments));
      case ExprKind::kBuiltinCall: {
        const auto found = builtins_.find(expr.As<node::BuiltinCall>().number);
        return found != builtins_.end() && found->second.Takes(values.size()) &&
               found->second.Accepts(values) &&
               SetResult(arguments, found->second.function(context_, arguments));
      }
      // These are left to run time.
      case ExprKind::kUnset:
      case ExprKind::kSetGlobal:
      case ExprKind::kThrow:
        return false;
        // `Push` handles these.
      case ExprKind::kBind:
      case ExprKind::kSequence:
      case ExprKind::kIf:
      case ExprKind::kLogical:
      case ExprKind::kCall:
      case ExprKind::kCallValue:
      case ExprKind::kApply:
      case ExprKind::kCatch:
        break;
    }
    Unreachable();
  }

  // Returns the result of `eq?`, or nothing if it might be different at run time.
  std::optional<bool> AreSame(Value a, Value b) {
    if (a == b) return true;
    if (a.kind() != b.kind() || !HasContent(a)) return false;
    if (HaveSameContent(context_, a, b)) return true;
    // Two closures of one function may have captured two copies of what is one constant at run
    // time.
    if (a.Is(Kind::kFunction) && &LambdaOf(a) == &LambdaOf(b)) return std::nullopt;
    return false;
  }

  bool Accumulate(ArithmeticOp op, std::span<Value> values) {
    arithmetic::Result result{values[0].low()};
    for (const Value value : values.subspan(1)) {
      if (result.error == Error::kNone) result = Calculate(op, result.bits, value.low());
    }
    return result.error == Error::kNone && SetResult(values.data(), Value::Bits(result.bits));
  }

  bool ComputePrimitive(PrimitiveOp op, Value* arguments) {
    switch (op) {
      case PrimitiveOp::kCar:
        return IsPair(*arguments) && ReadField(arguments, 0);
      case PrimitiveOp::kCdr:
        return IsPair(*arguments) && ReadField(arguments, 1);
      case PrimitiveOp::kCons:
      case PrimitiveOp::kTuple:
        return SetResult(arguments, context_.GiveTuple(arguments));
      case PrimitiveOp::kList:
        return SetResult(arguments, context_.GiveList(arguments));
      case PrimitiveOp::kCheckSet:
        return true;  // The operand is set, or evaluation would have given up at the `Unset`.
      case PrimitiveOp::kHalt:
        return false;
    }
    Unreachable();
  }

  bool IsPair(Value value) const { return context_.heap.Fields(value).size() == 2; }

  // Replaces `*tuple` by one of its fields.
  bool ReadField(Value* tuple, std::size_t index) {
    const std::span<const Word> fields = context_.heap.Fields(*tuple);
    return index < fields.size() && SetResult(tuple, context_.heap.Unpack(fields[index]));
  }

  Program& program_;
  std::int64_t steps_left_;
  std::unordered_map<std::int32_t, Builtin> builtins_;
  // NOLINTBEGIN(*-c-arrays): untouched memory costs nothing.
  std::unique_ptr<Word[]> memory_ = std::make_unique_for_overwrite<Word[]>(kHeapWords);
  std::unique_ptr<Value[]> stack_ = std::make_unique_for_overwrite<Value[]>(kStackSlots);
  // NOLINTEND(*-c-arrays)
  Context context_;
};

Evaluator::Evaluator(Program& program, const Target& target, bool in_rom)
    : interpreter_(std::make_unique<Interpreter>(program, target, in_rom)), in_rom_(in_rom) {}
Evaluator::~Evaluator() = default;

Expr* Evaluator::Evaluate(const Expr& expr, Limits limits) {
  return interpreter_->Evaluate(expr, limits);
}

}  // namespace hh::compiler
