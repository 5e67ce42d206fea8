// Persistent AVL trees. Every subtree is either nil or a balanced node: the verifier checks this
// for constants, and `MakeNode` for new nodes.
//
// Symbols exist only in the image, where they are sorted by name. Two symbols can therefore be
// ordered by comparing their references as integers, just like two small integers.
#pragma once

#include "vm/context.h"

namespace hh::tree {

// Limits the work of a search. A tree of this height has more than 2^43 entries, so a program can
// reach it only by using the same subtree many times over.
inline constexpr std::uint32_t kMaxHeight = 64;
static_assert((kMaxHeight & (kMaxHeight - 1)) == 0,
              "two heights are tested at once, by their bits");

constexpr bool IsTree(Value value) { return value.Is(Kind::kNode) || value == Value::Nil(); }
constexpr bool IsKey(Value value) {
  return value.Is(Kind::kInt) || value.Is(Kind::kSymbol) || value.Is(Kind::kString);
}

inline std::uint32_t Height(const Heap& heap, Word tree) {
  return tree == kNilWord ? 0 : LengthOf(*heap.Object(tree));
}

// `Compare` returns -1, 0 or 1, or `kUnordered` if `other` is not a valid key. `key` must be valid.
inline constexpr int kUnordered = 2;
int Compare(Context& context, Value key, Value other);

// The fast path of a search, for a key that is a symbol or a small integer. It descends only
// through nodes that are in the heap and whose keys have the same kind. For each node that it
// leaves, it calls `pass` with the node and the side taken. Returns the key's node. Otherwise it
// returns null, and `tree` is the subtree at which it stopped.
template <Word kKindBits>
const Word* Seek(const Heap& heap, Word& tree, Word key, auto pass) {
  const Word* const base = heap.base();
  while ((tree & kInHeap) != 0) {
    const Word* node = base + IndexOf(tree);
    const Word other = node[kNodeKey];
    if (other == key) return node;
    if (((other ^ key) & kKindBits) != 0) [[unlikely]]
      break;
    const bool goes_right = static_cast<std::int32_t>(key) > static_cast<std::int32_t>(other);
    if (kKindBits == 1) {
      const std::uint32_t side = kNodeLeft + (goes_right ? 1 : 0);
      pass(node, side);
      tree = node[side];
    } else if (goes_right) {
      // With symbol keys, code usually takes the same path each time, so a predicted branch is
      // faster than an indexed load. The empty `asm` stops the compiler from merging the two arms.
      pass(node, kNodeRight);
      tree = node[kNodeRight];
      asm("");
    } else {
      pass(node, kNodeLeft);
      tree = node[kNodeLeft];
    }
  }
  return nullptr;
}

inline constexpr auto kNoVisitor = [](const Word* /*node*/, std::uint32_t /*side*/) {};

// Copies the nodes along a path while a search descends it. A child must lie below its parent in
// the heap, so the copies fill a preallocated block from its end. The unused part of the block is
// garbage.
class Path {
 public:
  // Allocates `words`, which must be enough for one node on each level of the tree.
  Path(Heap& heap, std::uint32_t words)
      : end_(heap.Take(words) + words),
        last_(end_),
        below_(heap.Refer(Kind::kNode, end_) - kStep),
        root_(below_) {}

  void Pass(const Word* node, std::uint32_t side) {
    Word* const copy = Begin(node);
    copy[kNodeValue] = Field(node, kNodeValue);
    const std::uint32_t other = kNodeLeft + kNodeRight - side;
    copy[other] = Field(node, other);
    copy[side] = below_ -= kStep;
  }

  // Copies the last node of the path, with a new value. Returns the root of the new tree.
  Value EndAt(const Word* node, Word value) {
    Word* const copy = Begin(node);
    copy[kNodeValue] = value;
    copy[kNodeLeft] = Field(node, kNodeLeft);
    copy[kNodeRight] = Field(node, kNodeRight);
    return Value::Of(Kind::kNode, root_);
  }

  // Steps back up the path. Returns the copy of the last node passed, with `subtree` on the side
  // that was taken, or null after the root.
  Word* Back(Word subtree) {
    if (last_ == end_) return nullptr;
    Word* const node = last_;
    node[node[kNodeLeft] == below_ ? kNodeLeft : kNodeRight] = subtree;
    last_ += kNodeWords;
    below_ += kStep;
    return node;
  }

 private:
  static constexpr Word kStep = Reference(Kind::kInt, kNodeWords);

  // Volatile, so that the compiler loads each field separately. A wide load of fields that were
  // just stored one by one would stall the processor.
  static Word Field(const volatile Word* node, std::uint32_t index) { return node[index]; }

  // Starts the next copy, with the header and the key of `node`.
  Word* Begin(const Word* node) {
    last_ -= kNodeWords;
    __builtin_memcpy(__builtin_assume_aligned(last_, sizeof(Word)),
                     __builtin_assume_aligned(node, sizeof(Word)), 2 * sizeof(Word));
    return last_;
  }

  Word* const end_;
  Word* last_;
  Word below_;  // Refers to the place of the next copy.
  const Word root_;
};

// The builtins `avl-make-node`, `default-avl-get` and `default-avl-put`.
Error MakeNode(Context& context, Arguments arguments);
Error Get(Context& context, Arguments arguments);
Error Put(Context& context, Arguments arguments);

}  // namespace hh::tree
