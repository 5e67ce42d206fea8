// Persistent AVL trees. Every subtree is nil or a balanced node, since nothing else is let in.
//
// Symbols exist only in the image, which holds them in the order of their names. So two symbols
// compare as their references do, just as two small integers compare as their fields do.
#pragma once

#include "vm/context.h"

namespace hh::tree {

// Only a tree that holds one subtree many times over can be this high, since it has more than 2^43
// entries. The limit bounds the work of a search.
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

// -1, 0 or 1. `key` must be one; gives `kUnordered` unless `other` is too.
inline constexpr int kUnordered = 2;
int Compare(Context& context, Value key, Value other);

// The quick way down, for a key that is a symbol or a small integer: through nodes of the heap
// whose keys are of its kind. It calls `pass` with each node left behind and the side taken.
// Returns the key's node; or null, leaving in `tree` the subtree where it could not go on.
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
      // A branch: a record is read by the same way each time, which the processor predicts.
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

inline constexpr auto kIgnore = [](const Word* /*node*/, std::uint32_t /*side*/) {};

// Copies of the nodes from a root downwards, made on the way. A child must lie below its parent, so
// they fill a block from its end. What is left of the block is garbage.
class Path {
 public:
  // Takes `words`, a node's for each level of the tree.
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

  // Returns the new root.
  Value EndAt(const Word* node, Word value) {
    Word* const copy = Begin(node);
    copy[kNodeValue] = value;
    copy[kNodeLeft] = Field(node, kNodeLeft);
    copy[kNodeRight] = Field(node, kNodeRight);
    return Value::Of(Kind::kNode, root_);
  }

  // The last node passed, with `subtree` on the side taken. Null after the root.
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

  // On its own: a wide load of what was just stored in pieces would stall the processor.
  static Word Field(const volatile Word* node, std::uint32_t index) { return node[index]; }

  // The header and the key.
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

// These are builtins too.
Error MakeNode(Context& context, Arguments arguments);
Error Get(Context& context, Arguments arguments);
Error Put(Context& context, Arguments arguments);

}  // namespace hh::tree
