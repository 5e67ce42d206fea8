// The interface for embedding the VM. A machine allocates no memory and uses no globals. It works
// in the stack and heap that it is given, and runs the image in place, for example from flash.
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

  // Gives the machine a table of streams, without which programs cannot open any. Call it before
  // `Load`. Each stream takes one slot of the stack. Returns false if the stack is too small for
  // that.
  [[nodiscard]] bool Attach(Streams& streams);

  // Checks and verifies an image, which must start on a word boundary and outlive the run.
  Refusal Load(Bytes image);

  // Runs the loaded program for one time slice, which ends when `fuel` is used up. A call or a loop
  // iteration costs one unit, and a builtin costs one for each 16 bytes that it processes.
  State Run(std::int32_t fuel);
  // The fuel that the last slice did not use. It is negative if a builtin used more than was left.
  std::int32_t fuel_left() const { return context_.fuel; }

  // Makes a full collection, which postpones the next one. Call it between slices, when a pause
  // does no harm.
  void CollectWhileIdle();

  std::size_t heap_bytes_used() const { return context_.heap.used_words() * sizeof(Word); }
  std::uint32_t sleep_microseconds() const { return context_.sleep_microseconds; }
  // How many times the program has passed through `fail-unless` or `fail-unless-equal`.
  std::uint32_t checks() const { return context_.checks; }
  Error error() const { return error_; }

  // Fills `offsets` with the current code offset, followed by an offset inside each active call,
  // innermost first. Returns how many were written.
  std::size_t Backtrace(std::span<std::uint32_t> offsets) const;

  // After an error caused by a wrong value, prints that value, or the arguments of the builtin that
  // rejected it. Each value is preceded by a zero byte, and a string also by a quote. Call it at
  // most once for each error.
  void PrintOperands(Writer& writer);

 private:
  // This many slots are free above every frame, so an instruction can push a builtin's arguments
  // without checking for room.
  static constexpr std::size_t kSpareSlots = 3;

  class Registers;

  State Interpret();

  // The slow paths of `Interpret`. They work on the saved registers.
  Error ArrangeArguments(Value* arguments, Value callee, const Function& function);
  Error SpreadArguments(Value list, Value callee, const Function& function);
  Error PushCaptures(Value callee, const Function& function);
  // If `error` is an exception with an active handler, jumps to that handler and returns `kNone`.
  // Otherwise returns `error`.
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
