// Streams. Each open stream has an entry in a table outside the heap. The program holds a handle,
// which is a tuple of one field. Programs cannot build such a tuple, so they cannot forge a handle.
//
// The entry refers to its handle weakly, so the collector closes a stream whose handle has become
// unreachable. A handle is valid only while an entry refers to that same object.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>

#include "vm/context.h"

namespace hh {

struct Stream;

enum class Direction : std::uint8_t { kRead, kWrite };
enum class Whence : std::uint8_t { kStart, kHere, kEnd };

// The operations of one kind of stream, such as a UART or a file. None of them may block, or
// allocate in the heap. An operation that would have to wait returns `Error::kNotReady`. All except
// `open` may be null.
struct StreamKind {
  // Sets up the stream's own data with `Stream::Begin`. If it returns an error, `close` is not
  // called.
  Error (*open)(Context&, Stream&, Arguments);
  // Fills the front of `room`, and removes the filled part from the span. Filling nothing and
  // returning `Error::kNone` means the end of the stream.
  Error (*read)(Context&, Stream&, std::span<std::uint8_t>& room) = nullptr;
  // Writes the front of `bytes`, and removes the written part from the span. Unlike the other
  // operations it may allocate, provided that it then writes nothing. It will be called again.
  Error (*write)(Context&, Stream&, Bytes& bytes) = nullptr;
  // Moves by `offset`, and sets `offset` to the new position from the start.
  Error (*seek)(Context&, Stream&, std::int32_t& offset, Whence) = nullptr;
  // Whether a read or write could proceed now. If it returns false, the driver must wake the
  // embedder from its next sleep when the stream becomes ready. Null means always ready.
  bool (*is_ready)(Stream&, Direction) = nullptr;
  // Called exactly once: when the program closes the stream, when the collector frees its handle,
  // when another image is loaded, or when the table is destroyed.
  void (*close)(Stream&) = nullptr;
};

struct Stream {
  using Storage = std::array<std::uintptr_t, 2>;

  // Stores the driver's data for this stream, which may take up to two words. `As` reads it back.
  template <typename T>
  T& Begin(T first) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer.
    static_assert(sizeof(T) <= sizeof(Storage) && std::is_trivially_copyable_v<T>);
    return *new (storage.data()) T(first);
  }
  template <typename T>
  T& As() {
    return *std::launder(reinterpret_cast<T*>(storage.data()));
  }

  const StreamKind* kind;  // Null while the entry is free.
  Word handle;
  Storage storage;
};

// The stream table of one machine. See `Machine::Attach`.
class Streams final : private WeakReferences {
 public:
  // The memory for one stream: its table entry, and its slot on the VM's stack.
  static constexpr std::size_t kBytesEach = sizeof(Stream) + sizeof(Value);

  explicit Streams(std::span<Stream> table) : table_(table) {}
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;
  ~Streams();

  std::size_t capacity() const { return table_.size(); }
  void AttachTo(Context& context);

  // Opens a stream and sets the result to its handle, or to nil if `open` is not ready. If the
  // table is full or the device is busy, it collects garbage, which closes unreachable streams, and
  // tries once more.
  static Error Open(Context& context, Arguments arguments, const StreamKind& kind);
  static Error Find(Context& context, Value handle, Stream*& stream);
  static void Close(Context& context, Stream& stream) { Of(context).Release(stream); }
  // A root slot in which the stream may keep one heap value alive.
  static Value& Kept(Context& context, const Stream& stream) {
    return context.roots[&stream - Of(context).table_.data()];
  }

 private:
  static Streams& Of(Context& context) { return *static_cast<Streams*>(context.heap.weak); }

  Error TryOpen(Arguments arguments, const StreamKind& kind);
  // Closes the stream and clears its root slot. Returns whether that slot held a value.
  bool Release(Stream& stream);
  bool Update() override;

  std::span<Stream> table_;
  Stream* used_end_ = table_.data();  // The entries from here on are uninitialised.
  Context* context_ = nullptr;
  std::uint32_t opened_ = 0;
};

// A builtin that opens a stream of the kind `kKind`.
template <const StreamKind& kKind>
Error OpenStream(Context& context, Arguments arguments) {
  return Streams::Open(context, arguments, kKind);
}

}  // namespace hh
