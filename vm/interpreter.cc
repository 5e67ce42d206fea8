// The dispatch loop. It is a single function, so that the compiler can keep the VM's registers in
// processor registers. `pc` stays on an instruction until that has succeeded, so an error reports
// the right offset. Operands are not checked here, because the verifier checked them at load time.
#include "vm/arithmetic.h"
#include "vm/instructions.h"
#include "vm/machine.h"
#include "vm/registers.h"
#include "vm/tree.h"

namespace hh {
namespace {

constexpr bool kHasFlashToSpare = kThisSystem.is_linux;

template <Op op>
constexpr std::size_t kSize = SizeOf(op);

// Without the barrier, GCC for x86 keeps a copy of the old pointer to read the next opcode through.
template <typename T>
void Advance(T*& pointer, std::size_t distance) {
  pointer += distance;
#ifdef __x86_64__
  asm("" : "+r"(pointer));
#endif
}

constexpr Value Int8At(const std::uint8_t* at) { return Value::Int(static_cast<std::int8_t>(*at)); }
constexpr Value Int16At(const std::uint8_t* at) {
  return Value::Int(static_cast<std::int16_t>(Read16(at)));
}
constexpr Value Int32At(const std::uint8_t* at) { return Value::Bits(Read32(at)); }

// Whether the comparison `op` jumps. `first` is the `JumpIfLess` of the same form. The distance
// from it, plus 1, is a mask of outcomes: 1 less, 2 equal, 4 greater.
constexpr bool ComparisonHolds(std::uint32_t op, Op first, Value a, Value b) {
  const std::uint32_t order = a.number() < b.number() ? 1 : a.number() == b.number() ? 2 : 4;
  return ((op - static_cast<std::uint32_t>(first) + 1) & order) != 0;
}

Error MakeTuple(Context& context, Arguments fields) { return context.GiveTuple(fields); }
Error MakeList(Context& context, Arguments items) { return context.GiveList(items); }
Error MakeClosure(Context& context, Arguments captures) {
  const std::uint32_t function = (--context.sp)->low();
  return context.GiveClosure(function, captures);
}

}  // namespace

State Machine::Run(std::int32_t fuel) {
  context_.fuel = fuel;
  context_.sleep_microseconds = 0;
  if (state_ == State::kPaused) state_ = Interpret();
  return state_;
}

// Each macro whose name starts with GOTO contains a `goto`.
#define GOTO_INSTRUCTION() goto* kHandlers[*pc]  // NOLINT(bugprone-macro-parentheses)
#define GOTO_NEXT(name)            \
  Advance(pc, kSize<Op::k##name>); \
  GOTO_INSTRUCTION()
#define GOTO_FUNCTION()                 \
  if (--context_.fuel < 0) [[unlikely]] \
    goto paused;                        \
  GOTO_INSTRUCTION()
#define GOTO_FAILURE_UNLESS(condition, why) \
  if (!(condition)) [[unlikely]] {          \
    goto why;                               \
  }
// A jump's offset is the last byte of its instruction. The taken and the untaken path each have
// their own dispatch, which helps the processor's branch prediction.
#define GOTO_TARGET_IF(name, condition) \
  pc += kSize<Op::k##name>;             \
  if (condition) {                      \
    pc += pc[-1];                       \
    GOTO_INSTRUCTION();                 \
  }                                     \
  GOTO_INSTRUCTION()

// `wrong` is the label to go to if an operand is not an integer. Each such label knows where to
// find the offending value, for the error report.
#define HANDLE_BINARY(name, operation, left, right, wrong)                     \
  name : {                                                                     \
    const Value a = (left);                                                    \
    const Value b = (right);                                                   \
    GOTO_FAILURE_UNLESS(BothInts(a, b), wrong);                                \
    const arithmetic::Result result = arithmetic::operation(a.low(), b.low()); \
    if (result.error != Error::kNone) [[unlikely]] {                           \
      error_ = result.error;                                                   \
      goto failed;                                                             \
    }                                                                          \
    acc = Value::Bits(result.bits);                                            \
    GOTO_NEXT(name);                                                           \
  }
#define HANDLE_ARITHMETIC(name, integer_at)           \
  HANDLE_BINARY(name, name, *--sp, acc, wrong_popped) \
  HANDLE_BINARY(name##Int, name, acc, integer_at(pc + 1), wrong_type)

#define HANDLE_BRANCH(name, form, opcode, left, right, wrong)                \
  JumpIf##name##form : {                                                     \
    const Value a = (left);                                                  \
    const Value b = (right);                                                 \
    GOTO_FAILURE_UNLESS(BothInts(a, b), wrong);                              \
    const bool holds = ComparisonHolds(opcode, Op::kJumpIfLess##form, a, b); \
    GOTO_TARGET_IF(JumpIf##name##form, holds);                               \
  }
#define HANDLE_OWN_BRANCH(name, form, left, right, wrong) \
  HANDLE_BRANCH(name, form, static_cast<std::uint32_t>(Op::kJumpIf##name##form), left, right, wrong)
#define HANDLE_EACH_COMPARISON(form, left, right, wrong)   \
  HANDLE_OWN_BRANCH(Less, form, left, right, wrong)        \
  HANDLE_OWN_BRANCH(Equal, form, left, right, wrong)       \
  HANDLE_OWN_BRANCH(LessOrEqual, form, left, right, wrong) \
  HANDLE_OWN_BRANCH(Greater, form, left, right, wrong)     \
  HANDLE_OWN_BRANCH(NotEqual, form, left, right, wrong)    \
  HANDLE_OWN_BRANCH(GreaterOrEqual, form, left, right, wrong)
#ifdef __linux__
#define HANDLE_COMPARISONS HANDLE_EACH_COMPARISON
#else
// On bare metal the six comparisons share one handler. That saves flash, and costs a few processor
// instructions for each comparison.
#define HANDLE_COMPARISONS(form, left, right, wrong)                                       \
  JumpIfEqual##form : JumpIfLessOrEqual##form : JumpIfGreater##form : JumpIfNotEqual##form \
      : JumpIfGreaterOrEqual##form : HANDLE_BRANCH(Less, form, *pc, left, right, wrong)
#endif

// NOLINTNEXTLINE(readability-function-size)
[[gnu::flatten]] State Machine::Interpret() {
#define HH_LABEL(name, ...) &&name,  // NOLINT(bugprone-macro-parentheses)
  static const void* const kHandlers[] = {HH_INSTRUCTIONS(HH_LABEL)};  // NOLINT(*-c-arrays)
#undef HH_LABEL

  Registers registers(*this);
  Heap& heap = context_.heap;
  const std::uint8_t*& pc = registers.pc;
  Value*& sp = registers.sp;
  Value*& fp = registers.fp;
  Value& acc = registers.acc;
  BuiltinFunction make;
  std::uint32_t count;
  GOTO_INSTRUCTION();

  // clang-format off
Halt:
  return State::kFinished;

Nil:          acc = Value::Nil();                            GOTO_NEXT(Nil);
True:         acc = Value::True();                           GOTO_NEXT(True);
Unset:        acc = Value::Unset();                          GOTO_NEXT(Unset);
Int8:         acc = Int8At(pc + 1);                          GOTO_NEXT(Int8);
Int16:        acc = Int16At(pc + 1);                         GOTO_NEXT(Int16);
Int32:        acc = Int32At(pc + 1);                         GOTO_NEXT(Int32);
Constant:     acc = Value::Of(Read16(pc + 1));               GOTO_NEXT(Constant);
ConstantFar:  acc = Value::Of(Read24(pc + 1));               GOTO_NEXT(ConstantFar);
Load:         acc = fp[pc[1]];                               GOTO_NEXT(Load);
LoadWide:     acc = fp[Read16(pc + 1)];                      GOTO_NEXT(LoadWide);
Store:        fp[pc[1]] = acc;                               GOTO_NEXT(Store);
PopInto:      fp[pc[1]] = *--sp;                             GOTO_NEXT(PopInto);
Push:         *sp++ = acc;                                   GOTO_NEXT(Push);
PushInt8:     *sp++ = acc; acc = Int8At(pc + 1);             GOTO_NEXT(PushInt8);
PushInt16:    *sp++ = acc; acc = Int16At(pc + 1);            GOTO_NEXT(PushInt16);
PushInt32:    *sp++ = acc; acc = Int32At(pc + 1);            GOTO_NEXT(PushInt32);
PushConstant: *sp++ = acc; acc = Value::Of(Read16(pc + 1));  GOTO_NEXT(PushConstant);
PushLoad:     *sp++ = acc; acc = fp[pc[1]];                  GOTO_NEXT(PushLoad);
LoadPush:     acc = fp[pc[1]]; *sp++ = acc;                  GOTO_NEXT(LoadPush);
Drop:         sp -= pc[1];                                   GOTO_NEXT(Drop);
SetGlobal:    context_.globals[Read16(pc + 1)] = acc;        GOTO_NEXT(SetGlobal);

Global:
  acc = context_.globals[Read16(pc + 1)];
  GOTO_FAILURE_UNLESS(acc != Value::Unset(), unset_variable);
  GOTO_NEXT(Global);
CheckSet:
  GOTO_FAILURE_UNLESS(acc != Value::Unset(), unset_variable);
  GOTO_NEXT(CheckSet);

  HANDLE_ARITHMETIC(Add,        Int8At)
  HANDLE_ARITHMETIC(Multiply,   Int16At)
  HANDLE_ARITHMETIC(Remainder,  Int32At)
  HANDLE_ARITHMETIC(And,        Int16At)
  HANDLE_ARITHMETIC(Xor,        Int32At)
  HANDLE_ARITHMETIC(ShiftLeft,  Int8At)
  HANDLE_ARITHMETIC(ShiftRight, Int8At)
  HANDLE_BINARY(Subtract,   Subtract, *--sp,     acc,       wrong_popped)
  HANDLE_BINARY(Divide,     Divide,   *--sp,     acc,       wrong_popped)
  HANDLE_BINARY(Or,         Or,       *--sp,     acc,       wrong_popped)
  HANDLE_BINARY(AddSlot,    Add,      acc,       fp[pc[1]], wrong_slot_or_acc)
PushLoadAddInt:
  *sp++ = acc;
  HANDLE_BINARY(LoadAddInt, Add,      fp[pc[1]], Int8At(pc + 2), wrong_slot)

Jump:           pc += pc[1];          GOTO_NEXT(Jump);
JumpFar:        pc += Read24(pc + 1); GOTO_NEXT(JumpFar);
Catch:          pc += pc[3];          GOTO_NEXT(Catch);
JumpIfTrue:     GOTO_TARGET_IF(JumpIfTrue, acc.IsTrue());
JumpIfFalse:    GOTO_TARGET_IF(JumpIfFalse, !acc.IsTrue());
JumpIfNil:      GOTO_TARGET_IF(JumpIfNil, fp[pc[-2]] == Value::Nil());
JumpUnlessNil:  GOTO_TARGET_IF(JumpUnlessNil, fp[pc[-2]] != Value::Nil());
JumpIfKind:     GOTO_TARGET_IF(JumpIfKind, acc.high() == pc[-2]);
JumpUnlessKind: GOTO_TARGET_IF(JumpUnlessKind, acc.high() != pc[-2]);
JumpIfSame:
JumpUnlessSame: {
  const Value other = *--sp;
  Op jumps = Op::kJumpUnlessSame;
  if (other.high() == acc.high()) {
    if (other.low() == acc.low()) {
      jumps = Op::kJumpIfSame;
    } else if (HasContent(acc)) {
      // Comparing contents costs fuel, so this leaves through the fuel check that follows a
      // builtin.
      if (registers.HasSameContent(other)) jumps = Op::kJumpIfSame;
      if (static_cast<Op>(*pc++) == jumps) pc += *pc;
      goto called_out;
    }
  }
  GOTO_TARGET_IF(JumpIfSame, static_cast<Op>(pc[-2]) == jumps);
}

  HANDLE_COMPARISONS(,     *--sp,     acc,            wrong_popped)
  HANDLE_COMPARISONS(Slot, acc,       fp[pc[1]],      wrong_slot_or_acc)
  HANDLE_COMPARISONS(Int,  fp[pc[1]], Int8At(pc + 2), wrong_slot)

  // Each fused instruction below advances `pc` past its slot operand, and then falls through into
  // the plain instruction.
PushLoadCar:
  *sp++ = acc;
LoadCar:
  acc = fp[*++pc];
Car:
  GOTO_FAILURE_UNLESS(acc.Is(Kind::kPair), wrong_type);
  acc = heap.Unpack(heap.Object(acc)[0]);
  GOTO_NEXT(Car);
LoadCdr:
  acc = fp[*++pc];
Cdr:
  GOTO_FAILURE_UNLESS(acc.Is(Kind::kPair), wrong_type);
  acc = heap.Unpack(heap.Object(acc)[1]);
  GOTO_NEXT(Cdr);
LoadField:
  acc = fp[*++pc];
Field: {
  const std::span<const Word> fields = heap.Fields(acc);
  if (pc[1] >= fields.size()) [[unlikely]] {
    error_ = fields.empty() ? Error::kWrongType : Error::kOutOfRange;
    goto failed;
  }
  acc = heap.Unpack(fields[pc[1]]);
  GOTO_NEXT(Field);
}

PushLoadLookup:
  *sp++ = acc;
LoadLookup:
  acc = fp[*++pc];
Lookup:
  if (acc.Is(Kind::kNode)) [[likely]] {
    Word root = acc.word(Kind::kNode);
    if (const Word* node = tree::Seek<kKindMask>(heap, root, Read16(pc + 1), tree::kNoVisitor)) [[likely]] {
      acc = heap.Unpack(node[kNodeValue]);
      GOTO_NEXT(Lookup);
    }
  }
  *sp++ = acc;
  acc = Value::Nil();
  make = tree::Get;
  goto with_symbol;

  // The following instructions call C++ functions outside the loop. Saving and restoring the
  // registers takes much code, so they set `make` and `count` and share `call_out`.
Cons:
  if (heap.HasRoom(2) && IsUnboxed(sp[-1]) && IsUnboxed(acc)) [[likely]] {
    const Word car = Unboxed(*--sp);
    acc = Value::Of(Kind::kPair, heap.Cons(car, Unboxed(acc)));
    GOTO_NEXT(Cons);
  }
          make = MakeTuple;   count = 2;                                      goto call_out;
Tuple:    make = MakeTuple;   count = *++pc;                                  goto call_out;
List:     make = MakeList;    count = Read16(pc + 1);                         goto call_out_2;
Update:
  if (kHasFlashToSpare && sp[-1].Is(Kind::kNode) && PointsIntoHeap(sp[-1].word(Kind::kNode)) && IsUnboxed(acc)) {
    Word root = sp[-1].word(Kind::kNode);
    const std::uint32_t words = LengthOf(heap.base()[IndexOf(root)]) * kNodeWords;
    if (heap.HasRoom(words)) [[likely]] {
      tree::Path path(heap, words);
      const auto pass = [&](const Word* passed, Word side) { path.Pass(passed, side); };
      if (const Word* node = tree::Seek<kKindMask>(heap, root, Read16(pc + 1), pass)) [[likely]] {
        acc = path.EndAt(node, Unboxed(acc));
        --sp;
        GOTO_NEXT(Update);
      }
    }
  }
  make = tree::Put;
with_symbol:
  *sp++ = Value::Of(Read16(pc + 1));
  count = 3;
  goto call_out_2;
Closure:
  // The function's number is passed to `MakeClosure` as an extra value after the captures.
  count = functions_[Read16(pc + 1)].captures();
  registers.PushLastValue(count++);
  acc = Value::Bits(Read16(pc + 1));
  make = MakeClosure;
  goto call_out_2;
Builtin: {
  const hh::Builtin& builtin = context_.configuration->builtins[pc[1]];
  count = pc[2];
  *sp = acc;
  GOTO_FAILURE_UNLESS(builtin.Accepts({sp + 1 - count, count}), wrong_argument);
  make = builtin.function;
}
call_out_2:
  pc += 2;
call_out:
  GOTO_FAILURE_UNLESS(registers.Replace(count, make), failed_in_call);
called_out:
  ++pc;
  if (context_.fuel < 0) [[unlikely]] goto paused;
  GOTO_INSTRUCTION();

Call: {
  const Function& callee = functions_[pc[1]];
  registers.PushLastValue(callee.parameters);
  GOTO_FAILURE_UNLESS(registers.Enter(callee, kSize<Op::kCall>), stack_overflow);
  GOTO_FUNCTION();
}
  const Function* callee;
CallFar:
TailCall:
  callee = &functions_[Read16(pc + 1)];
  registers.PushLastValue(callee->parameters);
  count = kSize<Op::kCallFar>;
  if (static_cast<Op>(*pc) == Op::kCallFar) goto enter;
  goto tail_call;
CallValue:
TailCallValue:
  callee = registers.PrepareValueCall();
  GOTO_FAILURE_UNLESS(callee != nullptr, failed);
  count = kSize<Op::kCallValue>;
  if (static_cast<Op>(*pc) == Op::kCallValue) goto enter;
tail_call:
  GOTO_FAILURE_UNLESS(registers.EnterTailCall(*callee), stack_overflow);
  GOTO_FUNCTION();
Apply:
  callee = registers.PrepareApply();
  GOTO_FAILURE_UNLESS(callee != nullptr, failed);
  count = kSize<Op::kApply>;
enter:
  GOTO_FAILURE_UNLESS(registers.Enter(*callee, count), stack_overflow);
  GOTO_FUNCTION();
Loop: {
  const Function& self = functions_[pc[2]];
  fp[pc[1]] = acc;
  sp = fp + self.parameters;
  pc = image_.bytes() + self.entry();
  GOTO_FUNCTION();
}
LoadReturn:
  acc = fp[pc[1]];
Return:
  registers.Leave();
  GOTO_INSTRUCTION();
Throw:
  error_ = Read16(pc + 1) == kOutOfMemoryTag ? Error::kOutOfMemory : Error::kUncaughtThrow;
  goto failed;

  // The error exits. For the error report, they leave the offending value in `acc`, or a builtin's
  // arguments just above the top of the stack.
wrong_argument:
  error_ = Error::kWrongType;
  sp += 1 - static_cast<std::ptrdiff_t>(count);
  operands_ = count;
  goto failed_in_call;
wrong_popped:
  if (acc.Is(Kind::kInt)) acc = *sp;
  goto wrong_type;
wrong_slot_or_acc:
  if (!acc.Is(Kind::kInt)) goto wrong_type;
wrong_slot:     acc = fp[pc[1]];
wrong_type:     error_ = Error::kWrongType;     goto failed;
unset_variable: error_ = Error::kUnsetVariable; goto failed;
stack_overflow: error_ = Error::kStackOverflow; goto failed;
  // clang-format on

failed:
  operands_ = 0;
failed_in_call:
  registers.Save();
  if (!registers.Restore(Unwind(error_))) return State::kFailed;
  if (context_.fuel >= 0) GOTO_INSTRUCTION();

paused:
  registers.Save();
  return State::kPaused;
}

}  // namespace hh
