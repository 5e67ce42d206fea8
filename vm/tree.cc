#include "vm/tree.h"

#include <algorithm>

namespace hh::tree {
namespace {

// Rebalancing makes at most three nodes, and the key and the value may each need a box.
constexpr std::uint32_t kWordsToRebalance = 3 * kNodeWords + 2 * kBoxWords;

struct Entry {
  Word key;
  Word value;
};

Entry EntryOf(const Word* node) { return {node[kNodeKey], node[kNodeValue]}; }

Word NewNode(Heap& heap, Entry entry, Word left, Word right, std::uint32_t height) {
  Word* node = heap.Take(kNodeWords);
  node[0] = Header(Layout::kNode, height);
  node[kNodeKey] = entry.key;
  node[kNodeValue] = entry.value;
  node[kNodeLeft] = left;
  node[kNodeRight] = right;
  return heap.Refer(Kind::kNode, node);
}

// Makes a node with the subtree `near` on the given side and `far` on the other. This lets `Rotate`
// handle left and right rotations with the same code.
Word Mirrored(Heap& heap, NodeField side, Entry entry, Word near, Word far) {
  const std::uint32_t height = 1 + std::max(Height(heap, near), Height(heap, far));
  return side == kNodeLeft ? NewNode(heap, entry, near, far, height)
                           : NewNode(heap, entry, far, near, height);
}

Word Rotate(Heap& heap, NodeField tall_side, Entry entry, Word tall, Word low) {
  const NodeField low_side = tall_side == kNodeLeft ? kNodeRight : kNodeLeft;
  const Word* pivot = heap.Object(tall);
  const Word outer = pivot[tall_side];
  const Word inner = pivot[low_side];
  if (Height(heap, outer) >= Height(heap, inner)) {
    const Word lowered = Mirrored(heap, tall_side, entry, inner, low);
    return Mirrored(heap, tall_side, EntryOf(pivot), outer, lowered);
  }
  const Word* middle = heap.Object(inner);
  const Word near = Mirrored(heap, tall_side, EntryOf(pivot), outer, middle[tall_side]);
  const Word far = Mirrored(heap, tall_side, entry, middle[low_side], low);
  return Mirrored(heap, tall_side, EntryOf(middle), near, far);
}

// Makes a balanced node, rotating if necessary. The subtrees' heights must differ by at most two.
Word Balance(Heap& heap, Entry entry, Word left, Word right) {
  const std::uint32_t left_height = Height(heap, left);
  const std::uint32_t right_height = Height(heap, right);
  if (left_height > right_height + 1) return Rotate(heap, kNodeLeft, entry, left, right);
  if (right_height > left_height + 1) return Rotate(heap, kNodeRight, entry, right, left);
  return NewNode(heap, entry, left, right, 1 + std::max(left_height, right_height));
}

// Like `Seek`, but for any key. If it returns null, `tree` is nil when the key is absent, or else
// is a node whose key cannot be compared.
const Word* Descend(Context& context, Word& tree, Value key, auto pass) {
  const Heap& heap = context.heap;
  if (key.Is(Kind::kInt) && FitsInField(key.number())) {
    if (const Word* found = Seek<1>(heap, tree, SmallInt(key.number()), pass)) return found;
  }
  while (tree != kNilWord) {
    const Word* node = heap.Object(tree);
    const int order = Compare(context, key, heap.Unpack(node[kNodeKey]));
    if (order == 0) return node;
    if (order == kUnordered) break;
    const std::uint32_t side = order < 0 ? kNodeLeft : kNodeRight;
    pass(node, side);
    tree = node[side];
  }
  return nullptr;
}

}  // namespace

int Compare(Context& context, Value key, Value other) {
  if (key.kind() == other.kind()) {
    if (key.Is(Kind::kString)) return CompareStrings(context, key, other);
    return key.number() < other.number() ? -1 : key == other ? 0 : 1;
  }
  if (!IsKey(other)) return kUnordered;
  return key.Is(Kind::kInt) || other.Is(Kind::kString) ? -1 : 1;
}

Error MakeNode(Context& context, Arguments arguments) {
  Heap& heap = context.heap;
  if (!IsTree(arguments[2]) || !IsTree(arguments[3])) return Error::kWrongType;
  const std::uint32_t left = Height(heap, arguments[2].word());
  const std::uint32_t right = Height(heap, arguments[3].word());
  if (left > right + 2 || right > left + 2) return Error::kUnbalancedTree;
  if ((left | right) >= kMaxHeight) return Error::kOutOfRange;
  if (!context.Reserve(kWordsToRebalance)) return Error::kOutOfMemory;
  const Entry entry{heap.Pack(arguments[0]), heap.Pack(arguments[1])};
  return context.Give(Value::Of(Balance(heap, entry, arguments[2].word(), arguments[3].word())));
}

Error Get(Context& context, Arguments arguments) {
  const Heap& heap = context.heap;
  if (!IsTree(arguments[0]) || !IsKey(arguments[1])) return Error::kWrongType;
  Word tree = arguments[0].word();
  const Word* node = Descend(context, tree, arguments[1], kNoVisitor);
  if (node != nullptr) return context.Give(heap.Unpack(node[kNodeValue]));
  return tree == kNilWord ? context.Give(arguments[2]) : Error::kWrongType;
}

Error Put(Context& context, Arguments arguments) {
  Heap& heap = context.heap;
  if (!IsTree(arguments[0]) || !IsKey(arguments[1])) return Error::kWrongType;
  const std::uint32_t path_words = Height(heap, arguments[0].word()) * kNodeWords;
  if (!context.Reserve(2 * path_words + kWordsToRebalance)) return Error::kOutOfMemory;

  const Word value = heap.Pack(arguments[2]);
  Path path(heap, path_words);
  Word tree = arguments[0].word();
  const Word* node = Descend(context, tree, arguments[1],
                             [&](const Word* passed, Word side) { path.Pass(passed, side); });
  if (node != nullptr) return context.Give(path.EndAt(node, value));
  if (tree != kNilWord) return Error::kWrongType;

  // The key is new, so heights may change. The copies in `path` now serve only as a record of the
  // way down, and each ancestor is rebuilt. That takes one node for each level and at most one
  // rotation, because a rotation restores the subtree's former height.
  tree = NewNode(heap, {heap.Pack(arguments[1]), value}, kNilWord, kNilWord, 1);
  while (Word* parent = path.Back(tree)) {
    tree = Balance(heap, EntryOf(parent), parent[kNodeLeft], parent[kNodeRight]);
  }
  return context.Give(Value::Of(tree));
}

}  // namespace hh::tree
