#include "vm/machine.h"

#include "vm/printer.h"
#include "vm/stream.h"
#include "vm/verifier.h"

namespace hh {

Machine::Machine(const Configuration& configuration, Host& host, std::span<Value> stack,
                 std::span<Word> heap, std::size_t young_bytes)
    : context_{.heap = Heap(heap, young_bytes),
               .roots = stack.data(),
               .globals = stack.data(),
               .host = &host,
               .configuration = &configuration},
      stack_end_(stack.data() + stack.size()) {}

bool Machine::Attach(Streams& streams) {
  if (streams.capacity() > static_cast<std::size_t>(stack_end_ - context_.roots)) return false;
  context_.globals = context_.roots + streams.capacity();
  streams.AttachTo(context_);
  return true;
}

Refusal Machine::Load(Bytes image) {
  const Configuration& configuration = *context_.configuration;
  const std::span<Value> stack(context_.globals, stack_end_);
  state_ = State::kFinished;
  Refusal refusal = CheckHeader(image, configuration.version, configuration.seed);
  if (refusal == Refusal::kNone) refusal = Verify(image, configuration.builtins, stack);
  if (refusal != Refusal::kNone) return refusal;

  image_ = Image(image.data());
  functions_ = image_.functions();
  const std::size_t globals = image_.contents().global_count;
  const Function& top_level = functions_[0];
  if (globals + top_level.frame + kSpareSlots > stack.size()) return Refusal::kTooLarge;
  for (Value& global : stack.first(globals)) global = Value::Unset();

  context_.heap.Reset(image_.words());
  context_.result = Value::Nil();
  context_.sp = fp_ = stack.data() + globals;
  context_.returns = stack_end_;
  context_.checks = 0;
  pc_ = image_.bytes() + top_level.entry();
  error_ = Error::kNone;
  state_ = State::kPaused;
  return Refusal::kNone;
}

void Machine::CollectWhileIdle() {
  if (state_ != State::kPaused) return;
  // Makes the accumulator a root. Every frame has a spare slot for this.
  *context_.sp++ = context_.result;
  context_.Collect(Context::kAllGarbage);
  context_.result = *--context_.sp;
}

std::size_t Machine::Backtrace(std::span<std::uint32_t> offsets) const {
  std::size_t count = 0;
  if (pc_ == nullptr || offsets.empty()) return count;
  offsets[count++] = static_cast<std::uint32_t>(pc_ - image_.bytes());
  for (const Value* record = context_.returns; record != stack_end_ && count < offsets.size();) {
    offsets[count++] = (record++)->low() - 1;
  }
  return count;
}

void Machine::PrintOperands(Writer& writer) {
  constexpr std::int32_t kDepth = 2;
  if (error_ != Error::kWrongType && error_ != Error::kNotAFunction && error_ != Error::kOutOfRange)
    return;
  Value* operand = context_.sp;
  if (operands_ == 0) *context_.sp++ = context_.result;
  for (const Value* const end = context_.sp += operands_; operand != end; ++operand) {
    static constexpr std::array<std::uint8_t, 2> kMarks{0, '"'};
    writer.Write({kMarks.data(), operand->Is(Kind::kString) ? 2U : 1U});
    static_cast<void>(Print(context_, writer, *operand, kDepth));
  }
}

// Turns the arguments on top of the stack into the parameters of `function`.
Error Machine::ArrangeArguments(Value* arguments, Value callee, const Function& function) {
  const auto count = static_cast<std::uint32_t>(context_.sp - arguments);
  if (function.has_rest() ? count < function.arity() : count != function.arity()) {
    return Error::kWrongArgumentCount;
  }
  if (function.has_rest()) {
    if (context_.Scratch().empty()) return Error::kStackOverflow;
    Value* const rest = arguments + function.arity();
    // Building the list may collect garbage, so the closure is inserted on the stack below the
    // remaining arguments, where the collector updates it.
    for (Value* slot = context_.sp++; slot != rest; --slot) *slot = slot[-1];
    *rest = callee;
    if (const Error error = context_.GiveList(rest + 1); error != Error::kNone) return error;
    callee = *rest;
    *rest = context_.result;
    context_.sp = rest + 1;
  }
  return PushCaptures(callee, function);
}

// Pushes the items of `list` as the parameters of `function`, for `apply`. A rest parameter shares
// the tail of `list`, so a long list needs no extra stack.
Error Machine::SpreadArguments(Value list, Value callee, const Function& function) {
  const Heap& heap = context_.heap;
  if (context_.Scratch().size() < function.declared()) return Error::kStackOverflow;
  std::uint32_t count = 0;
  Word tail = list.word();
  Word rest = tail;
  for (; IsPair(tail); ++count) {
    const Word* pair = heap.Object(tail);
    tail = pair[1];
    if (count >= function.arity()) continue;
    *context_.sp++ = heap.Unpack(pair[0]);
    rest = tail;
  }
  context_.Spend(count * (2 * sizeof(Word)));
  if (tail != kNilWord) return Error::kWrongType;
  if (function.has_rest() ? count < function.arity() : count != function.arity()) {
    return Error::kWrongArgumentCount;
  }
  if (function.has_rest()) *context_.sp++ = Value::Of(rest);
  return PushCaptures(callee, function);
}

Error Machine::PushCaptures(Value callee, const Function& function) {
  if (context_.Scratch().size() < function.captures()) return Error::kStackOverflow;
  for (const Word field : std::span(context_.heap.Object(callee) + 2, function.captures())) {
    *context_.sp++ = context_.heap.Unpack(field);
  }
  return Error::kNone;
}

// A `catch` costs nothing until something is thrown. The compiler turns the protected form into a
// call, followed by a `Catch` instruction and then the handler. So this searches the return records
// for a return address that points at a `Catch` with the right tag.
Error Machine::Unwind(Error error) {
  std::uint32_t tag = kOutOfMemoryTag;
  if (IsStreamException(error)) {
    tag = kStreamTag;
    context_.stream_failure = error;
  } else if (error == Error::kUncaughtThrow) {
    tag = Read16(pc_ + 1);
  } else if (error != Error::kOutOfMemory) {
    return error;
  }
  Value* fp = fp_;
  for (Value* record = context_.returns; record != stack_end_; ++record) {
    Value* const sp = fp;
    fp = context_.globals + record->high() / sizeof(Value);
    const std::uint8_t* const pc = image_.bytes() + record->low();
    if (static_cast<Op>(*pc) != Op::kCatch || Read16(pc + 1) != tag) continue;
    pc_ = pc + SizeOf(Op::kCatch);
    fp_ = fp;
    context_.sp = sp;
    context_.returns = record + 1;
    context_.result = Value::Nil();
    return Error::kNone;
  }
  return error;
}

}  // namespace hh
