// The heap. Invariant: an object points only at older objects, which lie below it. Data is
// immutable, so this holds as long as children (boxes included) are allocated before their parent.
//
// The collector can therefore mark everything in one pass from the top down, without a mark stack.
// It then slides the survivors down, which keeps their order. An old object can never point at a
// young one, so the generations are divided by a single address and need no write barrier. The only
// side tables are a mark bit for each word and a running count for each 32 words, which together
// take one seventeenth of the memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "vm/bytes.h"
#include "vm/value.h"

namespace hh {

// HH_COLLECT_ALWAYS is for testing. It collects before every allocation and moves every survivor,
// which exposes any C++ code that holds a reference across an allocation.
#ifdef HH_COLLECT_ALWAYS
inline constexpr bool kCollectAlways = true;
#else
inline constexpr bool kCollectAlways = false;
#endif

inline constexpr std::size_t kMaxHeapBytes = std::size_t{1} << 29;
inline constexpr std::uint32_t kBoxWords = 2;

// How much is allocated between collections. The usual pause grows with this and with the depth of
// the stack, but not with the size of the heap.
inline constexpr std::size_t kDefaultYoungBytes = 1536;

class CollectionWatcher {
 public:
  enum class Event : std::uint8_t { kBegin, kStillBusy, kEnd };

  // Called when a collection begins and ends, and with `kStillBusy` for each 32 KiB of heap that it
  // processes. Feed a hardware watchdog here.
  virtual void OnCollection(Event /*event*/) {}

 protected:
  ~CollectionWatcher() = default;
};

// A holder of weak references, which do not keep their objects alive.
class WeakReferences {
 public:
  // Called after each collection. It must replace each reference with the result of
  // `Heap::Survivor`. Returns true if it cleared a root as a result, since another collection may
  // then free more.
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

  // Frees the objects that `roots` do not reach, and updates `roots` for the objects that move. Old
  // objects are collected only if they have grown past their limit, or if fewer than `words` would
  // otherwise be free. Returns whether they were, that is, whether this was a full collection.
  bool Collect(std::span<Value> roots, std::uint32_t words, CollectionWatcher& watcher);

  // Returns an object's new reference, or nil if it was freed. Call it only from
  // `WeakReferences::Update`.
  Word Survivor(Word reference) const;

  // Allocates `words` without any check. Call `Context::Reserve` first.
  Word* Take(std::uint32_t words) {
    Word* object = top_;
    top_ += words;
    return object;
  }
  // Truncates the most recently allocated object, which must be a string, to `length` bytes. The
  // freed room does not delay the next collection.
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

  // The fields of a pair or tuple. The span is empty for any other value.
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

  // Converts a value to a field. A large integer is boxed, so reserve `kBoxWords` first.
  Word Pack(Value value) {
    if (IsUnboxed(value)) [[likely]] {
      return Unboxed(value);
    }
    Word* box = Take(kBoxWords);
    box[0] = Header(Layout::kBytes, sizeof(Word));
    box[1] = value.low();
    return Refer(Kind::kBox, box);
  }

  // Allocates a pair. Reserve two words first.
  Word Cons(Word car, Word cdr) {
    Word* pair = Take(2);
    pair[0] = car;
    pair[1] = cdr;
    return Refer(Kind::kPair, pair);
  }

  WeakReferences* weak = nullptr;

 private:
  class Collection;

  // Special values of `moving_`, set by `Reset` and `Displace`. A collection never produces them.
  enum : Word { kEmptied = 1, kDisplaced };

  bool UpdateWeak(Word moving);

  void Displace(std::span<Value> roots, std::uint32_t words);

  std::array<const Word*, 2> spaces_{};  // The image, then the heap.
  Word* top_ = nullptr;
  Word* limit_ = nullptr;  // Where the next collection is due.
  // The mark bits, which follow the objects' space. The running counts follow them.
  Word* marks_ = nullptr;
  // All of these count words. Objects below `aged_` have survived one collection. Those below
  // `old_` are skipped except by a full collection, which is due when `old_` exceeds `max_old_`.
  std::uint32_t young_words_ = 0;
  std::uint32_t aged_ = 0;
  std::uint32_t old_ = 0;
  std::uint32_t max_old_ = 0;
  std::uint32_t displacement_ = 0;
  Word moving_ = 0;  // The last collection moved no object below this reference.
};

}  // namespace hh
