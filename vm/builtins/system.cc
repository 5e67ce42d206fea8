// Output, memory, time and the interpreter's own version.
#include <algorithm>
#include <array>

#include "vm/builtins/core.h"
#include "vm/context.h"
#include "vm/printer.h"

namespace hh::builtins {
namespace {

// Takes up to `room` bytes. With no destination it only counts them.
class BoundedWriter final : public Writer {
 public:
  BoundedWriter(std::uint8_t* to, std::size_t room) : to_(to), room_(room) {}

  bool Write(Bytes bytes) override {
    const std::size_t taken = std::min(bytes.size(), room_ - size_);
    for (std::size_t i = 0; to_ != nullptr && i < taken; ++i) to_[size_ + i] = bytes[i];
    size_ += taken;
    return size_ < room_;
  }

  std::size_t size() const { return size_; }

 private:
  std::uint8_t* to_;
  std::size_t room_;
  std::size_t size_ = 0;
};

// One copy for all, to save flash.
[[gnu::noinline]] Error GiveNil(Context& context) { return context.Give(Value::Nil()); }

}  // namespace

Error PrintAll(Context& context, Arguments arguments) {
  for (const Value value : context.From(arguments)) {
    const Error error = Print(context, *context.host, value, kAnyDepth);
    if (error != Error::kNone) return error;
  }
  return context.Give(arguments == context.sp ? Value::Nil() : context.sp[-1]);
}

// The items of a list, and a line feed.
Error PrintLine(Context& context, Arguments arguments) {
  const Heap& heap = context.heap;
  for (Word list = arguments[0].word(); IsPair(list);) {
    const Word* pair = heap.Object(list);
    list = pair[1];
    context.Spend(Context::kBytesPerStep);
    const Error error = Print(context, *context.host, heap.Unpack(pair[0]), kAnyDepth);
    if (error != Error::kNone) return error;
  }
  return context.host->Write({{'\n'}}) ? GiveNil(context) : Error::kOutputFailed;
}

// Prints twice, to measure and to fill. Shared structure can print exponentially long, so the
// measuring stops at what the heap could never hold.
Error PrintToString(Context& context, Arguments arguments) {
  const std::uint32_t too_long = context.heap.capacity_words() * sizeof(Word);
  const std::int32_t depth = arguments[1].number();
  BoundedWriter counter(nullptr, std::min(arguments[0].low(), too_long));
  if (Print(context, counter, arguments[2], depth) == Error::kStackOverflow) {
    return Error::kStackOverflow;
  }
  std::uint8_t* bytes = context.GiveString(counter.size());
  if (bytes == nullptr) return Error::kOutOfMemory;
  BoundedWriter filler(bytes, counter.size());
  static_cast<void>(Print(context, filler, arguments[2], depth));  // It ends by being full.
  return Error::kNone;
}

Error Panic(Context& context, Arguments arguments) {
  const Error error = PrintAll(context, arguments);
  return error == Error::kNone ? Error::kPanic : error;
}

Error CollectGarbage(Context& context, Arguments /*arguments*/) {
  context.Collect(Context::kAllGarbage);
  return GiveNil(context);
}

Error AvailableMemory(Context& context, Arguments /*arguments*/) {
  return context.Give(Value::Bits(context.heap.free_words() * sizeof(Word)));
}

Error InterpreterVersion(Context& context, Arguments /*arguments*/) {
  const Version& version = context.configuration->version;
  std::array<std::uint8_t, sizeof("65535.65535.65535.")> text;
  std::uint8_t* end = text.data();
  for (const std::uint16_t part : {version.major, version.minor, version.patch}) {
    const Digits digits(part, 10);
    for (const std::uint8_t digit : digits.bytes()) *end++ = digit;
    *end++ = '.';
  }
  return context.GiveCopy({text.data(), end - 1});
}

Error FailOutOfRange(Context& /*context*/, Arguments /*arguments*/) { return Error::kOutOfRange; }

// For the simulated box, whose streams must fail as real ones do.
Error ThrowStreamException(Context& /*context*/, Arguments arguments) {
  constexpr auto kFirst = static_cast<std::uint32_t>(Error::kStreamFailed);
  const std::uint32_t number = arguments[0].low();
  return number - kFirst < kErrors.size() - kFirst ? static_cast<Error>(number)
                                                   : Error::kOutOfRange;
}

Error CountCheck(Context& context, Arguments /*arguments*/) {
  ++context.checks;
  return GiveNil(context);
}

// The checks of a test's set-up code do not count for the test.
Error PassMilestone(Context& context, Arguments arguments) {
  const auto milestone = static_cast<Milestone>(arguments[0].low());
  if (milestone == Milestone::kTestBegins) context.checks = 0;
  context.host->OnMilestone(milestone);
  return GiveNil(context);
}

Error Clock(Context& context, Arguments /*arguments*/) {
  return context.Give(Value::Bits(context.host->Microseconds()));
}

// The VM never blocks: it ends the slice, and the embedder does the waiting.
Error Sleep(Context& context, Arguments arguments) {
  context.sleep_microseconds = std::max<std::int32_t>(arguments[0].number(), 0);
  context.fuel = -1;
  return GiveNil(context);
}

}  // namespace hh::builtins
