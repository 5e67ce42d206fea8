// A value has two forms. On the stack it is a wide `Value`, so that any 32-bit integer fits and
// arithmetic never allocates. In an object it is a 32-bit `Word`:
//
//   small integer   [ value:31                        | 0 ]
//   reference       [ word index:27 | in heap:1 | kind:4  ]    every kind is odd
//   nil, t, unset   [ 0, 1, 2   :27 | 0         | 0001    ]
//   object header   [ length:25 | layout:2 | 1  | 0001    ]    never a value
//
// No value looks like a header, so a pair needs none: an object that does not start with a header
// is a pair. A reference counts words from the start of the image or of the heap, which makes it
// the same on every machine.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hh {

using Word = std::uint32_t;

enum class Kind : std::uint8_t {
  kInt = 0,
  kSpecial = 1,
  kPair = 3,
  kTuple = 5,
  kNode = 7,
  kString = 9,
  kSymbol = 11,
  kFunction = 13,
  kBox = 15,  // An integer too large for a field. Exists only as a Word.
};

enum class Layout : std::uint8_t {
  kFields,   // A tuple. The length counts its fields.
  kBytes,    // A string, symbol or box. The length counts its bytes.
  kNode,     // Key, value, left and right. The length is the height of the tree.
  kClosure,  // A function's number, then its captured values. The length counts all of them.
};

inline constexpr Word kKindMask = 0xF;
inline constexpr Word kInHeap = 0x10;
inline constexpr std::uint32_t kMaxObjectLength = (1U << 25) - 1;
inline constexpr std::uint32_t kMaxTupleFields = 15;

enum NodeField : std::uint8_t { kNodeKey = 1, kNodeValue, kNodeLeft, kNodeRight, kNodeWords };

constexpr Word Reference(Kind kind, std::uint32_t index) {
  return index << 5 | static_cast<Word>(kind);
}
constexpr std::uint32_t IndexOf(Word reference) { return reference >> 5; }
constexpr Kind KindOf(Word word) {
  return (word & 1) != 0 ? static_cast<Kind>(word & kKindMask) : Kind::kInt;
}
// Also accepts `Value::word()` of any value, so a list can be walked without unpacking its tails.
[[gnu::always_inline]] constexpr bool IsPair(Word field) {
  return (field & kKindMask) == static_cast<Word>(Kind::kPair);
}
constexpr bool PointsIntoHeap(Word field) { return (field & (kInHeap | 1)) == (kInHeap | 1); }

inline constexpr Word kNilWord = Reference(Kind::kSpecial, 0);
inline constexpr Word kTrueWord = Reference(Kind::kSpecial, 1);
inline constexpr Word kUnsetWord = Reference(Kind::kSpecial, 2);

constexpr bool FitsInField(std::int32_t number) {
  return static_cast<Word>(number) + 0x40000000U < 0x80000000U;
}
constexpr Word SmallInt(std::int32_t number) { return static_cast<Word>(number) << 1; }
constexpr std::int32_t SmallIntOf(Word word) { return static_cast<std::int32_t>(word) >> 1; }

constexpr Word Header(Layout layout, std::uint32_t length) {
  return length << 7 | static_cast<Word>(layout) << 5 | 0x11;
}
constexpr bool IsHeader(Word word) { return (word & 0x1F) == 0x11; }
constexpr Layout LayoutOf(Word header) { return static_cast<Layout>(header >> 5 & 3); }
constexpr std::uint32_t LengthOf(Word header) { return header >> 7; }
constexpr std::uint32_t WordsForBytes(std::uint32_t bytes) { return 1 + (bytes + 3) / 4; }

// An object's size in words, and the index of its first field. The words before that hold no
// values.
struct Shape {
  std::uint32_t first_field;
  std::uint32_t words;
};

[[gnu::always_inline]] constexpr Shape ShapeOf(Word first) {
  if (!IsHeader(first)) return {0, 2};
  if (LayoutOf(first) == Layout::kNode) return {1, kNodeWords};
  if (LayoutOf(first) != Layout::kBytes) return {1, 1 + LengthOf(first)};
  const std::uint32_t words = WordsForBytes(LengthOf(first));
  return {words, words};
}

// A stack slot, with the payload in the low 32 bits and the kind in the high 32. It is one integer
// rather than two fields, so it is always written and read whole. A 64-bit processor needs that for
// store-to-load forwarding.
class Value {
 public:
  Value() = default;

  // Two plain numbers, for bookkeeping kept in stack memory that the collector does not scan.
  static constexpr Value Raw(std::uint32_t low, std::uint32_t high) {
    return Value(std::uint64_t{high} << 32 | low);
  }
  static constexpr Value Bits(std::uint32_t bits) { return Raw(bits, 0); }
  static constexpr Value Int(std::int32_t number) { return Bits(static_cast<Word>(number)); }
  // `word` must be neither a small integer nor a box; `Heap::Unpack` takes any.
  static constexpr Value Of(Word word) { return Raw(word >> 4, word & kKindMask); }
  static constexpr Value Of(Kind kind, Word word) {
    return Raw(word >> 4, static_cast<Word>(kind));
  }
  static constexpr Value Nil() { return Of(kNilWord); }
  static constexpr Value True() { return Of(kTrueWord); }
  static constexpr Value Unset() { return Of(kUnsetWord); }
  static constexpr Value Bool(bool truth) { return truth ? True() : Nil(); }

  constexpr std::uint32_t low() const { return static_cast<std::uint32_t>(raw_); }
  constexpr std::uint32_t high() const { return static_cast<std::uint32_t>(raw_ >> 32); }
  constexpr std::int32_t number() const { return static_cast<std::int32_t>(low()); }
  constexpr Word word() const { return low() << 4 | high(); }
  // A faster `word()`, for a caller that already knows the kind.
  constexpr Word word(Kind kind) const { return low() << 4 | static_cast<Word>(kind); }
  constexpr Kind kind() const { return static_cast<Kind>(high()); }
  constexpr bool Is(Kind kind) const { return high() == static_cast<std::uint32_t>(kind); }
  // Only nil and 0 have a zero payload.
  constexpr bool IsTrue() const { return low() != 0; }

  friend constexpr bool BothInts(Value a, Value b) { return (a.raw_ | b.raw_) >> 32 == 0; }
  friend constexpr bool operator==(Value, Value) = default;

 private:
  explicit constexpr Value(std::uint64_t raw) : raw_(raw) {}

  std::uint64_t raw_;
};

// `IsUnboxed` tells whether `value` fits in a field without a box. If so, `Unboxed` gives that
// field.
constexpr bool IsUnboxed(Value value) {
  return !value.Is(Kind::kInt) || FitsInField(value.number());
}
constexpr Word Unboxed(Value value) {
  return value.Is(Kind::kInt) ? SmallInt(value.number()) : value.word();
}

}  // namespace hh
