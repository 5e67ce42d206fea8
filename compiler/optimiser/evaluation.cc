#include "compiler/optimiser/evaluation.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/ir/limits.h"
#include "compiler/optimiser/operations.h"
#include "vm/builtins/core.h"
#include "vm/context.h"
#include "vm/image.h"

namespace hh::compiler {
namespace {

constexpr std::size_t kHeapWords = std::size_t{1} << 23;
constexpr std::size_t kStackSlots = std::size_t{1} << 17;
constexpr std::size_t kSpareSlots = 2;
constexpr int kMaxDepth = 1500;
// For the whole program, so that many evaluations that come to nothing cannot add up.
constexpr std::int64_t kBaseSteps = 2000000;
constexpr std::int64_t kStepsInRom = 200000000;
constexpr std::int64_t kStepsPerExpression = 50;

}  // namespace

// Each step leaves its value on the VM's stack, where a collection finds it, or returns false.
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
    steps_left_ -= steps - context_.fuel;  // A builtin may have overdrawn it.
    if (!succeeded) return nullptr;

    if (Top().Is(Kind::kInt)) return program_.Integer(expr.at, Top().number());
    if (Top().Is(Kind::kSpecial))
      return program_.Add({Top().IsTrue() ? ExprKind::kTrue : ExprKind::kNil, expr.at});
    if (Top().Is(Kind::kFunction) && LengthOf(*heap.Object(Top())) == 1) {
      return program_.Add({.kind = ExprKind::kClosure, .at = expr.at, .lambda = &LambdaOf(Top())});
    }
    if (PointsIntoHeap(Top().word()) && !Top().Is(Kind::kString) && !limits.allows_structures)
      return nullptr;
    context_.Collect(Context::kAllGarbage);
    // Every function may yet need a closure among the constants.
    const std::size_t taken =
        program_.constants.bytes() + (2 * program_.lambdas.size() + kTextsIndex) * sizeof(Word);
    const std::size_t bytes = heap.used_words() * sizeof(Word);
    if (bytes > limits.bytes || (bytes > 0 && taken + bytes > kMaxConstantBytes)) return nullptr;
    return program_.Datum(
        expr.at, program_.constants.CopyFromHeap({memory_.get(), heap.used_words()}, Top().word()));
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

  // Puts `value` in place of all from `start` up.
  bool SetResult(Value* start, Value value) {
    *start = value;
    context_.sp = start + 1;
    return true;
  }
  bool SetResult(Value* start, Error error) {
    return error == Error::kNone && SetResult(start, context_.result);
  }

  bool HasRoom(std::size_t slots) const { return context_.Scratch().size() > slots + kSpareSlots; }

  // Loops in tail position, with a frame of its own once it has made a call.
  bool Push(const Expr* expr, Frame& outer, int depth) {
    Value* const start = context_.sp;
    Frame own;
    for (Frame* frame = &outer;;) {
      if (--context_.fuel < 0 || depth > kMaxDepth || !HasRoom(expr->items.size())) return false;
      const auto push = [&](const Expr* item) { return Push(item, *frame, depth + 1); };
      const std::vector<Expr*>& items = expr->items;
      if (expr->kind == ExprKind::kIf) {
        if (!push(items[0])) return false;
        expr = items[(--context_.sp)->IsTrue() ? 1 : 2];
      } else if (expr->kind == ExprKind::kSequence || expr->kind == ExprKind::kAnd ||
                 expr->kind == ExprKind::kOr) {
        for (const Expr* item : std::span(items).first(items.size() - 1)) {
          if (!push(item->kind == ExprKind::kBind ? item->items[0] : item)) return false;
          if (expr->kind != ExprKind::kSequence && Top().IsTrue() == (expr->kind == ExprKind::kOr))
            return SetResult(start, Top());
          if (item->kind == ExprKind::kBind) (*frame)[item->variable] = context_.sp - 1;
        }
        expr = items.back();
      } else {
        Value* const arguments = context_.sp;
        if (expr->kind == ExprKind::kCatch || !std::all_of(items.begin(), items.end(), push))
          return false;
        if (expr->kind != ExprKind::kCall && expr->kind != ExprKind::kCallValue &&
            expr->op != Op::kApply) {
          return Compute(*expr, *frame, arguments) && SetResult(start, Top());
        }
        const Lambda* callee =
            expr->kind == ExprKind::kCall ? expr->lambda : PrepareCall(*expr, arguments);
        if (callee == nullptr) return false;
        context_.sp = arguments == start ? context_.sp : std::copy(arguments, context_.sp, start);
        frame = &own;
        Value* slot = start;
        for (const Variable* input : callee->Inputs()) own[input] = slot++;
        expr = callee->body;
      }
    }
  }

  // Turns a closure and its arguments into the inputs of its function. Null stands for an error.
  const Lambda* PrepareCall(const Expr& call, Value* closure) {
    const Heap& heap = context_.heap;
    if (!closure->Is(Kind::kFunction)) return nullptr;
    const Lambda& callee = LambdaOf(*closure);
    if (!(call.op == Op::kApply ? Spread(callee) : GatherRest(callee, closure + 1))) return nullptr;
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

  bool Compute(const Expr& expr, Frame& frame, Value* arguments) {
    const std::span<Value> values = context_.From(arguments);
    const auto truth = [&](bool holds) { return SetResult(arguments, Value::Bool(holds)); };
    const bool are_integers =
        std::all_of(values.begin(), values.end(), [](Value it) { return it.Is(Kind::kInt); });
    switch (expr.kind) {
      case ExprKind::kInteger:
        return SetResult(arguments, Value::Int(expr.number));
      case ExprKind::kNil:
      case ExprKind::kTrue:
        return truth(expr.kind == ExprKind::kTrue);
      case ExprKind::kDatum:
        return SetResult(arguments, Value::Of(expr.constant));
      case ExprKind::kLocal:
        return SetResult(arguments, *frame.at(expr.variable));
      case ExprKind::kGlobal:
        return expr.global->constant != nullptr &&
               Compute(*expr.global->constant, frame, arguments);
      case ExprKind::kNot:
        return truth(!values[0].IsTrue());
      case ExprKind::kIsKind:
        return truth(values[0].Is(static_cast<Kind>(expr.number)));
      case ExprKind::kSame:
        if (values[0] == values[1]) return truth(true);
        if (values[0].kind() != values[1].kind() || !HasContent(values[0])) return truth(false);
        if (HaveSameContent(context_, values[0], values[1])) return truth(true);
        // They may have captured two copies of a function that is one constant at run time.
        if (values[0].Is(Kind::kFunction) && &LambdaOf(values[0]) == &LambdaOf(values[1]))
          return false;
        return truth(false);
      case ExprKind::kCompare:
        return are_integers && truth(Holds(expr.op, values[0].number(), values[1].number()));
      case ExprKind::kArithmetic:
        return are_integers && Accumulate(expr.op, values);
      case ExprKind::kInstruction:
        return Instruction(expr, arguments);
      case ExprKind::kClosure:
        return SetResult(arguments, context_.GiveClosure(expr.lambda->id, arguments));
      case ExprKind::kBuiltin: {
        const auto found = builtins_.find(expr.number);
        return found != builtins_.end() && found->second.Takes(values.size()) &&
               found->second.Accepts(values) &&
               SetResult(arguments, found->second.function(context_, arguments));
      }
      default:
        return false;
    }
  }

  bool Accumulate(Op op, std::span<Value> values) {
    arithmetic::Result result{values[0].low()};
    for (const Value value : values.subspan(1)) {
      if (result.error == Error::kNone) result = Calculate(op, result.bits, value.low());
    }
    return result.error == Error::kNone && SetResult(values.data(), Value::Bits(result.bits));
  }

  bool Instruction(const Expr& expr, Value* arguments) {
    if (expr.op == Op::kCons || expr.op == Op::kTuple)
      return SetResult(arguments, context_.GiveTuple(arguments));
    if (expr.op == Op::kList) return SetResult(arguments, context_.GiveList(arguments));
    if (expr.op == Op::kHalt) return false;
    if (expr.op == Op::kCheckSet)
      return true;  // No mark gets here, since `kUnset` is not evaluated.
    const std::span<const Word> fields = context_.heap.Fields(*arguments);
    const std::size_t index = expr.op == Op::kField ? expr.number : expr.op == Op::kCdr ? 1 : 0;
    return index < fields.size() && (expr.op == Op::kField || fields.size() == 2) &&
           SetResult(arguments, context_.heap.Unpack(fields[index]));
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
