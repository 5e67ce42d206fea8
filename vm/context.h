// `Context` is the machine state that builtins can use: the heap, the stack, the result and the
// host.
//
// From the lowest address up, stack memory holds: one slot for each stream, the globals, the slots
// of the call frames, free space, and the return records, which grow down from the top. Every slot
// below `sp` is a root for the garbage collector.
#pragma once

#include <cstdint>
#include <span>

#include "vm/builtin.h"
#include "vm/configuration.h"
#include "vm/heap.h"
#include "vm/milestone.h"

namespace hh {

class Writer {
 public:
  // Returns false if the writer cannot take any more output.
  virtual bool Write(Bytes bytes) = 0;

 protected:
  ~Writer() = default;
};

// The services that the embedder provides to the VM. If `Write` returns false, the program ends
// with an error.
class Host : public Writer, public CollectionWatcher {
 public:
  // A monotonic clock, which wraps around at 2^32.
  virtual std::uint32_t Microseconds() = 0;
  // Called when the program feeds its watchdog. A non-zero `milliseconds` also sets the watchdog's
  // timeout. With 0, the timeout stays as it is.
  virtual void FeedWatchdog(std::uint32_t /*milliseconds*/) {}
  virtual void OnMilestone(Milestone /*milestone*/) {}

 protected:
  ~Host() = default;
};

struct Context {
  // Makes sure that `words` of heap are free, collecting garbage if necessary. If it returns true,
  // `Heap::Take` can then hand out that many words.
  [[nodiscard]] bool Reserve(std::uint32_t words) { return heap.HasRoom(words) || Collect(words); }

  // Collects garbage, and returns whether `words` are then free. Pass `kAllGarbage` to force a full
  // collection.
  bool Collect(std::uint32_t words);
  static constexpr std::uint32_t kAllGarbage = ~0U;

  // Charges fuel for processing this many bytes. The fuel may go negative, in which case the slice
  // ends when the builtin returns.
  [[gnu::always_inline]] void Spend(std::size_t bytes) {
    fuel = static_cast<std::int32_t>(static_cast<std::uint32_t>(fuel) - bytes / kBytesPerStep);
  }
  static constexpr std::size_t kBytesPerStep = 16;

  // All the arguments of a variadic builtin.
  std::span<Value> From(Arguments arguments) const { return {arguments, sp}; }

  // Sets the builtin's result. A builtin that succeeds ends with `return context.Give(value)`.
  Error Give(Value value) {
    result = value;
    return Error::kNone;
  }

  // The free part of the stack, which a builtin may use instead of recursing. The collector does
  // not scan it.
  std::span<Value> Scratch() const { return {sp, returns}; }

  // Allocates a string as the result. Returns its bytes for the caller to fill in, or null if the
  // heap is full.
  std::uint8_t* GiveString(std::size_t length);
  // Sets the result to a copy of `bytes`, which must lie outside the heap.
  Error GiveCopy(Bytes bytes);

  // Each of these allocates an object as the result. Its contents are the stack slots from the
  // given one up to the top of the stack.
  Error GiveTuple(Arguments fields);
  Error GiveList(Arguments items);
  Error GiveClosure(std::uint32_t function, Arguments captures);

  Heap heap;
  Value result = Value::Nil();
  Value* roots = nullptr;
  Value* globals = nullptr;
  Value* sp = nullptr;
  Value* returns = nullptr;
  Host* host = nullptr;
  const Configuration* configuration = nullptr;
  std::int32_t fuel = 0;
  std::uint32_t sleep_microseconds = 0;
  std::uint32_t checks = 0;
  Error stream_failure = Error::kNone;  // The cause of the latest `stream-exception`.

 private:
  // Reserves `words`, plus room to box any large integers. Then replaces each stack slot from
  // `values` up with its packed form, the `Word` that goes into an object's field.
  bool PackInPlace(Arguments values, std::uint32_t words);
};

// Whether `eq?` compares `value` by content rather than by address. That is so for strings and for
// closures. A local function gets a new closure each time it is used as a value, and `(eq? f f)`
// must still be true.
constexpr bool HasContent(Value value) {
  return value.Is(Kind::kString) || value.Is(Kind::kFunction);
}
// Compares two values of the same kind, for which `HasContent` is true.
bool HaveSameContent(Context& context, Value a, Value b);

// Compares two strings as unsigned bytes, and returns -1, 0 or 1. Charges fuel for the bytes
// compared.
int CompareStrings(Context& context, Value a, Value b);

}  // namespace hh
