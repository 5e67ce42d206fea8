// The heap. Invariant: an object points only at older objects, which lie below it. Data is
// immutable, so this holds as long as children (boxes included) are allocated before their parent.
//
// One pass from the top down therefore marks everything, with no mark stack, and sliding the
// survivors down keeps their order. Nothing old can point at anything young, so a generation is an
// address, with no write barrier. The only side tables are a bit for each word and a running count
// for each 32 words: one seventeenth of the memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "vm/bytes.h"
#include "vm/value.h"

namespace hh {

// A testing build that collects before every allocation and moves every survivor each time, so
// that any reference held across an allocation shows.
#ifdef HH_COLLECT_ALWAYS
inline constexpr bool kCollectAlways = true;
#else
inline constexpr bool kCollectAlways = false;
#endif

inline constexpr std::size_t kMaxHeapBytes = std::size_t{1} << 29;
inline constexpr std::uint32_t kBoxWords = 2;

// The usual pause grows with this and with the stack's depth, but not with the heap.
inline constexpr std::size_t kDefaultYoungBytes = 1536;

class CollectionWatcher {
 public:
  enum class Event : std::uint8_t { kBegin, kStillBusy, kEnd };

  // `kStillBusy` comes for each 32 KiB of the heap that is gone over: the time to feed a watchdog.
  virtual void OnCollection(Event /*event*/) {}

 protected:
  ~CollectionWatcher() = default;
};

// Holds references that keep nothing alive.
class WeakReferences {
 public:
  // Must put each of them through `Heap::Survivor`. Returns whether that let go of a root.
  virtual bool Update() = 0;

 protected:
  ~WeakReferences() = default;
};

class Heap {
 public:
  Heap() = default;
  // A collection is due whenever `young_bytes` have been allocated.
  Heap(std::span<Word> memory, std::size_t young_bytes);

  // Empties the heap, for a run of `image`.
  void Reset(const Word* image);

  std::uint32_t used_words() const { return static_cast<std::uint32_t>(top_ - base()); }
  std::uint32_t free_words() const { return static_cast<std::uint32_t>(marks_ - top_); }
  std::uint32_t capacity_words() const { return static_cast<std::uint32_t>(marks_ - base()); }
  bool HasRoom(std::uint32_t words) const {
    return !kCollectAlways && words <= static_cast<std::uint32_t>(limit_ - top_);
  }

  // Frees what `roots` do not reach, and updates them. It looks at the old objects only if they
  // have piled up, or if otherwise fewer than `words` would be free. Returns whether it did.
  bool Collect(std::span<Value> roots, std::uint32_t words, CollectionWatcher& watcher);

  // During `WeakReferences::Update`: where an object now is, or nil if it was garbage.
  Word Survivor(Word reference) const;

  // The room must be there: see `Context::Reserve`.
  Word* Take(std::uint32_t words) {
    Word* object = top_;
    top_ += words;
    return object;
  }
  // Cuts the newest object, a string, down to `length` bytes. The room that it gives back does not
  // put off the next collection.
  void Shorten(Value string, std::uint32_t length) {
    Word* object = base() + IndexOf(string.word());
    *object = Header(Layout::kBytes, length);
    top_ = object + WordsForBytes(length);
    if (static_cast<std::uint32_t>(limit_ - top_) > young_words_) limit_ = top_ + young_words_;
  }
  Word Refer(Kind kind, const Word* object) const {
    return Reference(kind, static_cast<std::uint32_t>(object - base())) | kInHeap;
  }

  Word* base() const { return const_cast<Word*>(spaces_[1]); }
  const Word* Object(Word reference) const {
    return spaces_[reference >> 4 & 1] + IndexOf(reference);
  }
  const Word* Object(Value value) const { return spaces_[value.low() & 1] + (value.low() >> 1); }

  // The bytes of a string, or the name of a symbol.
  Bytes Text(Value value) const {
    const Word* object = Object(value);
    return {reinterpret_cast<const std::uint8_t*>(object + 1), LengthOf(*object)};
  }

  // The fields of a pair or tuple; none for any other value.
  std::span<const Word> Fields(Value value) const {
    if (value.Is(Kind::kPair)) return {Object(value), 2};
    if (value.Is(Kind::kTuple)) return {Object(value) + 1, LengthOf(*Object(value))};
    return {};
  }

  Value Unpack(Word field) const {
    if ((field & 1) == 0) return Value::Int(SmallIntOf(field));
    if ((field & kKindMask) == static_cast<Word>(Kind::kBox)) [[unlikely]] {
      return Value::Bits(Object(field)[1]);
    }
    return Value::Of(field);
  }

  // May take `kBoxWords`.
  Word Pack(Value value) {
    if (IsUnboxed(value)) [[likely]] {
      return Unboxed(value);
    }
    Word* box = Take(kBoxWords);
    box[0] = Header(Layout::kBytes, sizeof(Word));
    box[1] = value.low();
    return Refer(Kind::kBox, box);
  }

  // Takes two words.
  Word Cons(Word car, Word cdr) {
    Word* pair = Take(2);
    pair[0] = car;
    pair[1] = cdr;
    return Refer(Kind::kPair, pair);
  }

  WeakReferences* weak = nullptr;

 private:
  class Collection;

  // Values of `moving_` that no collection gives it.
  enum : Word { kEmptied = 1, kDisplaced };

  bool UpdateWeak(Word moving);

  void Displace(std::span<Value> roots, std::uint32_t words);

  std::array<const Word*, 2> spaces_{};  // The image, then the heap.
  Word* top_ = nullptr;
  Word* limit_ = nullptr;  // Where the next collection is due.
  Word* marks_ = nullptr;  // A bit for each word, at the heap's end. The running counts follow.
  // All in words. What lies below `aged_` has survived once, and below `old_` is left alone.
  std::uint32_t young_words_ = 0;
  std::uint32_t aged_ = 0;
  std::uint32_t old_ = 0;
  std::uint32_t most_old_ = 0;
  std::uint32_t displacement_ = 0;
  Word moving_ = 0;  // The last collection left all below this reference alone.
};

}  // namespace hh
