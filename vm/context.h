// What the interpreter shares with builtins.
//
// Stack memory holds, from the bottom up: a slot for each stream, the globals, the frames' slots,
// free space, and the return records, which grow down from the top. Everything below `sp` is a
// root.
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
  // Returns false if no more is wanted.
  virtual bool Write(Bytes bytes) = 0;

 protected:
  ~Writer() = default;
};

// What the embedder provides. If `Write` returns false, the program ends with an error.
class Host : public Writer, public CollectionWatcher {
 public:
  // A clock that never goes back. It wraps.
  virtual std::uint32_t Microseconds() = 0;
  // The program feeds its watchdog, which is to bite after this long from now on. 0 changes
  // nothing.
  virtual void FeedWatchdog(std::uint32_t /*milliseconds*/) {}
  virtual void OnMilestone(Milestone /*milestone*/) {}

 protected:
  ~Host() = default;
};

struct Context {
  // Makes room for `words`, collecting if need be, after which `Heap::Take` cannot fail.
  [[nodiscard]] bool Reserve(std::uint32_t words) { return heap.HasRoom(words) || Collect(words); }

  // Returns whether `words` are then free. Asking for `kAllGarbage` makes it a full collection.
  bool Collect(std::uint32_t words);
  static constexpr std::uint32_t kAllGarbage = ~0U;

  // Charges a builtin for going over so many bytes. It may overdraw the fuel, and the slice then
  // ends when it returns.
  [[gnu::always_inline]] void Spend(std::size_t bytes) {
    fuel = static_cast<std::int32_t>(static_cast<std::uint32_t>(fuel) - bytes / kBytesPerStep);
  }
  static constexpr std::size_t kBytesPerStep = 16;

  // All the arguments of a variadic builtin.
  std::span<Value> From(Arguments arguments) const { return {arguments, sp}; }

  Error Give(Value value) {
    result = value;
    return Error::kNone;
  }

  // Stack memory that a builtin may use in place of recursion. It holds no roots.
  std::span<Value> Scratch() const { return {sp, returns}; }

  // Makes the result a new string and returns its bytes to fill in, or null if memory is short.
  std::uint8_t* GiveString(std::size_t length);
  // Makes the result a string of `bytes`, which must lie outside the heap.
  Error GiveCopy(Bytes bytes);

  // Objects made of values from the given one to the top of the stack. Each makes the result.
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
  // Reserves `words` and room for the boxes, and turns each value into the `Raw` of its field.
  bool PackInPlace(Arguments values, std::uint32_t words);
};

// Whether `eq?` looks inside `value`. A local function becomes a closure anew at each use as a
// value, so closures are compared by what they hold, as strings are: `(eq? f f)` stays true.
constexpr bool HasContent(Value value) {
  return value.Is(Kind::kString) || value.Is(Kind::kFunction);
}
// For two such values of one kind.
bool HaveSameContent(Context& context, Value a, Value b);

// -1, 0 or 1, by unsigned bytes. It charges for the bytes that it compares.
int CompareStrings(Context& context, Value a, Value b);

}  // namespace hh
