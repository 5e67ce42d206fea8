// The embedder's view of the VM. A machine owns no memory and uses no globals: it works in the
// stack and heap that it is handed, and reads the image where it lies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vm/configuration.h"
#include "vm/context.h"
#include "vm/error.h"
#include "vm/image.h"

namespace hh {

class Streams;

enum class [[nodiscard]] State : std::uint8_t{
    kPaused,  // Call `Run` again after `sleep_microseconds`, or when a stream is ready.
    kFinished,
    kFailed,  // See `error` and `Backtrace`.
};

class Machine {
 public:
  Machine(const Configuration& configuration, Host& host, std::span<Value> stack,
          std::span<Word> heap, std::size_t young_bytes = kDefaultYoungBytes);

  // Lets programs open streams. It comes before `Load`, and takes a slot of the stack for each
  // stream, or returns false.
  [[nodiscard]] bool Attach(Streams& streams);

  // Checks and verifies an image, which must start on a word boundary and outlive the run.
  Refusal Load(Bytes image);

  // Runs one slice of the loaded program. A call or a loop turn costs one unit of `fuel`, and a
  // builtin one for each 16 bytes that it goes over.
  State Run(std::int32_t fuel);
  // After a slice. It is negative by as much as the last builtin has overdrawn.
  std::int32_t fuel_left() const { return context_.fuel; }

  // Between slices. It frees all garbage, which puts off the next full collection.
  void CollectWhileIdle();

  std::size_t heap_bytes_used() const { return context_.heap.used_words() * sizeof(Word); }
  std::uint32_t sleep_microseconds() const { return context_.sleep_microseconds; }
  // How many times the program has passed through `fail-unless` or `fail-unless-equal`.
  std::uint32_t checks() const { return context_.checks; }
  Error error() const { return error_; }

  // Writes the code offset where the program stands, then one inside each call that leads there,
  // as far as they fit. Returns how many.
  std::size_t Backtrace(std::span<std::uint32_t> offsets) const;

  // After an error that a value has caused, writes that, or the arguments of the builtin that
  // refused it. Each has a zero byte in front, and a string then a quote. Call it only once.
  void PrintOperands(Writer& writer);

 private:
  // Free above every frame, so that an instruction can push a builtin's arguments unchecked.
  static constexpr std::size_t kSpareSlots = 3;

  class Registers;

  State Interpret();

  // The slow paths of `Interpret`. They work on the saved registers.
  Error ArrangeArguments(Value* arguments, Value callee, const Function& function);
  Error SpreadArguments(Value list, Value callee, const Function& function);
  Error PushCaptures(Value callee, const Function& function);
  // Goes to the handler, if `error` is an exception that has one. Otherwise returns `error`.
  Error Unwind(Error error);

  Context context_;
  Image image_;
  const Function* functions_ = nullptr;
  const std::uint8_t* pc_ = nullptr;
  Value* fp_ = nullptr;
  Value* stack_end_;
  State state_ = State::kFinished;
  Error error_ = Error::kNone;
  std::uint8_t operands_ = 0;  // After a failure in a builtin, how many arguments it had.
};

static_assert(sizeof(Machine) <= 256, "this is all the VM's state, whatever the program");

}  // namespace hh
