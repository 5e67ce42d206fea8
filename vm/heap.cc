#include "vm/heap.h"

#include <algorithm>
#include <bit>

namespace hh {
namespace {

using Event = CollectionWatcher::Event;

// A 64-bit host has an optimised memset. On a microcontroller, a loop over words is faster.
constexpr bool kHasFastMemset = sizeof(void*) > sizeof(Word);
// The heap is divided into blocks of 32 words, so that one word holds a block's mark bits.
constexpr std::uint32_t kBlock = 32;
constexpr std::uint32_t kBlocksPerEvent = 256;
// A full collection is due when the old objects have grown to this many times what the last one
// kept. A larger factor would make full collections rarer, but longer.
constexpr std::uint32_t kGrowth = 5;

// Used instead of std::popcount, which on the ARM cores is a library call with a 256-byte table.
std::uint32_t CountBits(std::uint32_t bits) {
  bits -= bits >> 1 & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
  return ((bits + (bits >> 4)) & 0x0F0F0F0FU) * 0x01010101U >> 24;
}

constexpr Word BitsBelow(std::uint32_t bit) { return (1U << bit) - 1; }

// The smallest `Word` that refers to heap index `index` or above. Comparing a reference with it
// tells on which side of `index` the object lies.
constexpr Word Bound(std::uint32_t index) { return Reference(Kind::kInt, index); }

// Computes where a surviving object is after compaction: the new position of its block's first
// survivor, plus the marked words before it in that block.
[[gnu::always_inline]] inline Word Relocated(const Word* marks, const Word* ranks, Word reference) {
  const std::uint32_t block = IndexOf(reference) / kBlock;
  const Word before = marks[block] & BitsBelow(IndexOf(reference) % kBlock);
  return Bound(ranks[block] + CountBits(before)) | (reference & (kInHeap | kKindMask));
}

}  // namespace

// One mark-and-compact collection of the objects from word `first` up. The constructor does all the
// work.
class Heap::Collection {
 public:
  Collection(Heap& heap, std::span<Value> roots, std::uint32_t first, CollectionWatcher& watcher)
      : base_(heap.base()),
        marks_(heap.marks_),
        ranks_(marks_ + heap.capacity_words() / kBlock),
        end_(heap.used_words()),
        watcher_(watcher) {
    const std::uint32_t blocks = (end_ + kBlock - 1) / kBlock;
    for (Word* mark = marks_ + first / kBlock; mark < marks_ + blocks; ++mark) {
      *mark = 0;
      if (!kHasFastMemset) asm("");
    }
    for (const Value root : roots) Mark(marks_, root.word(), Bound(first));
    for (std::uint32_t block = blocks; block > first / kBlock;) {
      const std::uint32_t stop = block - std::min(block - first / kBlock, kBlocksPerEvent);
      do {
        if (marks_[--block] != 0) MarkDescendants(block, Bound(first));
      } while (block != stop);
      if (block > first / kBlock) watcher_.OnCollection(Event::kStillBusy);
    }

    // Objects below the first dead word do not move. They point only downwards, so their fields
    // need no update either.
    const std::uint32_t hole = FindMarkChange(first, ~0U);
    moving_ = Bound(hole);
    std::uint32_t live = hole / kBlock * kBlock;
    if (hole < end_) marks_[hole / kBlock] |= BitsBelow(hole % kBlock);
    for (std::uint32_t block = hole / kBlock; block < blocks; ++block) {
      ranks_[block] = live;
      if (marks_[block] != 0) live += CountBits(marks_[block]);
    }
    for (Value& root : roots) {
      if (PointsIntoHeap(root.word())) root = Value::Of(Forward(root.word()));
    }
    heap.top_ = base_ + Slide(hole);
    heap.aged_ = heap.aged_ < end_ ? IndexOf(Forward(Bound(heap.aged_))) : heap.used_words();
  }

  Word moving() const { return moving_; }

 private:
  [[gnu::always_inline]] static void Mark(Word* marks, Word field, Word bound) {
    if (field < bound || !PointsIntoHeap(field)) return;
    marks[IndexOf(field) / kBlock] |= 1U << IndexOf(field) % kBlock;
  }

  // Marks everything that the block's marked objects point at. On entry, only the first word of
  // each live object in the block is marked. On return, all its words are.
  void MarkDescendants(std::uint32_t block, Word bound) {
    Word* const marks = marks_;
    const Word* const start = base_ + std::size_t{block} * kBlock;
    for (Word pending = marks[block]; pending != 0;) {
      const std::uint32_t bit = kBlock - 1 - std::countl_zero(pending);
      const Word* field = start + bit;
      const Shape shape = ShapeOf(*field);
      const Word* const end = field + shape.words;
      field += shape.first_field;
      if (field != end) {
        do {
          Mark(marks, *field, bound);
        } while (++field != end);
      }
      pending = marks[block] & BitsBelow(bit);

      if (bit + shape.words < kBlock) [[likely]] {
        marks[block] |= BitsBelow(shape.words) << bit;
      } else {
        MarkAcrossBlocks(marks + block, bit, shape.words);
      }
    }
  }

  [[gnu::noinline]] static void MarkAcrossBlocks(Word* mark, std::uint32_t bit,
                                                 std::uint32_t words) {
    Word mask = ~BitsBelow(bit);
    std::uint32_t last = bit + words - 1;
    for (; last >= kBlock; last -= kBlock, mask = ~0U) *mark++ |= mask;
    *mark |= mask & ((2U << last) - 1);
  }

  // Returns the first word from `index` on whose mark bit differs from the bits of `unlike`, or the
  // end of the heap. Pass 0 to find a live word, and ~0 to find a dead one.
  std::uint32_t FindMarkChange(std::uint32_t index, Word unlike) const {
    if (index >= end_) return end_;
    const Word* mark = marks_ + index / kBlock;
    const Word* const last = marks_ + (end_ - 1) / kBlock;
    Word ahead = (*mark ^ unlike) & ~BitsBelow(index % kBlock);
    while (ahead == 0) {
      if (mark == last) return end_;
      ahead = *++mark ^ unlike;
    }
    return (mark - marks_) * kBlock + kBlock - 1 - std::countl_zero(ahead & (0 - ahead));
  }

  [[gnu::flatten]] Word Forward(Word reference) const {
    return reference < moving_ ? reference : Relocated(marks_, ranks_, reference);
  }

  // Moves each run of adjacent survivors down, a word at a time, and updates the references in
  // them. Returns the new end of the heap.
  std::uint32_t Slide(std::uint32_t hole) {
    constexpr std::uint32_t kStretch = kBlocksPerEvent * kBlock;
    Word* to = base_ + hole;
    // The end of the string being moved. Its bytes may look like references, and must not be
    // updated.
    const Word* text_end = to;
    for (std::uint32_t index = hole, stretch_end = hole + kStretch;
         (index = FindMarkChange(index, 0)) < end_;) {
      if (index >= stretch_end) {
        stretch_end = index + kStretch;
        watcher_.OnCollection(Event::kStillBusy);
      }
      // All objects in a run move by the same distance. A reference into the same run therefore
      // needs only a subtraction, and no counting of mark bits.
      const Word run = Bound(index);
      const Word* from = base_ + index;
      const Word distance = Bound(from - to);
      index = std::min(FindMarkChange(index, ~0U), stretch_end);
      const Word* const end = base_ + index;
      do {  // With -Os, testing at the top of the loop would cost one more jump for each word.
        Word word = *from++;
        if (PointsIntoHeap(word) && from > text_end) {
          if (!IsHeader(word)) {
            word = word >= run ? word - distance : Forward(word);
          } else if (LayoutOf(word) == Layout::kBytes) {
            text_end = from - 1 + WordsForBytes(LengthOf(word));
          }
        }
        *to++ = word;
      } while (from != end);
    }
    return to - base_;
  }

  Word* const base_;
  Word* const marks_;
  Word* const ranks_;  // For each block, where its first survivor goes.
  const std::uint32_t end_;
  CollectionWatcher& watcher_;
  Word moving_ = 0;
};

Heap::Heap(std::span<Word> memory, std::size_t young_bytes)
    : spaces_{nullptr, memory.data()},
      marks_(memory.data() +
             std::min(memory.size(), kMaxHeapBytes / sizeof(Word)) / (kBlock + 2) * kBlock),
      young_words_(std::min(young_bytes, kMaxHeapBytes) / sizeof(Word)) {}

void Heap::Reset(const Word* image) {
  spaces_[0] = image;
  top_ = base();
  limit_ = top_ + std::min(young_words_, free_words());
  aged_ = old_ = max_old_ = 0;
  UpdateWeak(kEmptied);
}

[[gnu::noinline]] bool Heap::UpdateWeak(Word moving) {
  moving_ = moving;
  return weak != nullptr && weak->Update();
}

// This uses the last collection's mark bits and counts, which stay valid until the next collection.
Word Heap::Survivor(Word reference) const {
  if (moving_ == kEmptied) return kNilWord;
  if (kCollectAlways && moving_ == kDisplaced) return reference + Bound(displacement_);
  if (reference < moving_) return reference;
  if ((marks_[IndexOf(reference) / kBlock] >> IndexOf(reference) % kBlock & 1) == 0)
    return kNilWord;
  return Relocated(marks_, marks_ + capacity_words() / kBlock, reference);
}

bool Heap::Collect(std::span<Value> roots, std::uint32_t words, CollectionWatcher& watcher) {
  watcher.OnCollection(Event::kBegin);
  std::uint32_t first = old_ > max_old_ ? 0 : old_;
  for (;; first = 0) {
    const bool cleared_root = UpdateWeak(Collection(*this, roots, first, watcher).moving());
    if ((first == 0 && !cleared_root) || (words <= free_words() && !kCollectAlways)) break;
  }
  if constexpr (kCollectAlways) Displace(roots, words);

  // Objects that survive two collections become old. If many have survived this one, they all
  // become old at once, because scanning them again would free little.
  const std::uint32_t used = used_words();
  old_ = used - aged_ > young_words_ / 4 ? used : aged_;
  aged_ = used;
  if (first == 0)
    max_old_ = used + std::min((kGrowth - 1) * used + 16 * young_words_, free_words() / 8 * 7);
  // Every collection scans the whole stack, so a deeper stack gets a longer interval between
  // collections.
  std::uint32_t wanted = young_words_ + roots.size();
  // A request that cannot be met allocates nothing, so it must not delay the next collection.
  if (words <= free_words()) wanted = std::max(wanted, words);
  limit_ = top_ + std::min(wanted, free_words());
  watcher.OnCollection(Event::kEnd);
  return first == 0;
}

// Used only with `kCollectAlways`. Moves all objects up, by a different distance each time, and
// overwrites the freed memory. A stale reference then reads wrong data at once.
void Heap::Displace(std::span<Value> roots, std::uint32_t words) {
  const std::uint32_t used = used_words();
  std::fill(top_, std::max(top_, std::min(limit_, top_ + 64)), ~Word{0});
  displacement_ = words + 2 <= free_words() ? (displacement_ + 1) % 3 : 0;
  const auto moved = [&](Word field) {
    return PointsIntoHeap(field) ? field + Bound(displacement_) : field;
  };
  for (Value& root : roots) {
    if (PointsIntoHeap(root.word())) root = Value::Of(moved(root.word()));
  }
  for (Word* object = base(); object != top_;) {
    const Shape shape = ShapeOf(*object);
    std::transform(object + shape.first_field, object + shape.words, object + shape.first_field,
                   moved);
    object += shape.words;
  }
  if (displacement_ > 0) std::copy_backward(base(), top_, top_ + displacement_);
  top_ = base() + used + displacement_;
  aged_ += displacement_;
  UpdateWeak(kDisplaced);
}

}  // namespace hh
