#include "vm/printer.h"

#include <algorithm>

#include "vm/tree.h"

namespace hh {
namespace {

// The limit on depth also limits length. Nesting adds this many levels, and each further item of a
// list or tuple adds one.
constexpr std::uint32_t kLevelsPerDepth = 5;
// The fixed cost of one write, expressed in bytes for `Context::Spend`.
constexpr std::size_t kBytesPerPiece = 8;
// Stands for no limit. No stack is deep enough, and no list long enough, to reach this depth.
constexpr std::int32_t kMaxDepth = 1 << 24;

class Printer {
 public:
  Printer(Context& context, Writer& writer, std::int32_t depth)
      : context_(context),
        writer_(writer),
        open_(context.Scratch()),
        limit_(kLevelsPerDepth * (depth < 0 ? kMaxDepth : std::min(depth, kMaxDepth))) {}

  Error Run(Value value) {
    if (value.Is(Kind::kString)) {
      Put(context_.heap.Text(value));
    } else {
      Begin(value, 0);
    }
    while (count_ > 0 && error_ == Error::kNone) Continue(open_[--count_]);
    context_.Spend(work_);
    return error_;
  }

 private:
  void Put(const Bytes& bytes) {
    work_ += kBytesPerPiece + bytes.size();
    if (error_ == Error::kNone && !writer_.Write(bytes)) error_ = Error::kOutputFailed;
  }
  [[gnu::noinline]] void Put(const char* text) {
    Put(Bytes(reinterpret_cast<const std::uint8_t*>(text), __builtin_strlen(text)));
  }
  void PutNumber(std::int32_t number) { Put(Digits(number, 10).bytes()); }

  void PutQuoted(Bytes text) {
    Put("\"");
    for (const std::uint8_t& byte : text) {
      if (byte < ' ' || byte > '~') {
        Put(std::array<std::uint8_t, 4>{'\\', DigitFor(byte >> 6), DigitFor(byte >> 3 & 7),
                                        DigitFor(byte & 7)});
      } else if (byte == '\\') {
        Put("\\\\");
      } else {
        Put(Bytes(&byte, 1));
      }
    }
    Put("\"");
  }

  void PutHeight(Word subtree, const char* after) {
    PutNumber(static_cast<std::int32_t>(tree::Height(context_.heap, subtree)));
    Put(after);
  }

  // Pushes `object` on the stack of unfinished objects. Printing it will resume at its part number
  // `part`, at nesting level `level`.
  void Suspend(Word object, std::uint32_t part, std::uint32_t level) {
    if (count_ == open_.size()) {
      error_ = Error::kStackOverflow;
    } else {
      open_[count_++] = Value::Raw(object, level << 4 | part);
    }
  }

  void Begin(Value value, std::uint32_t level) {
    switch (value.kind()) {
      case Kind::kInt:
        return PutNumber(value.number());
      case Kind::kString:
        return PutQuoted(context_.heap.Text(value));
      case Kind::kSymbol:
        return Put(context_.heap.Text(value));
      case Kind::kFunction:
        return Put("<function>");
      case Kind::kPair:
      case Kind::kTuple:
      case Kind::kNode:
        return level < limit_ ? Suspend(value.word(), 0, level + kLevelsPerDepth) : Put("...");
      case Kind::kSpecial:
      case Kind::kBox:  // Never in a `Value`, because `Heap::Unpack` turns it into an integer.
        return Put(value.IsTrue() ? "T" : "NIL");
    }
  }

  void BeginPart(Word object, std::uint32_t next_part, Word field, std::uint32_t level) {
    Suspend(object, next_part, level);
    Begin(context_.heap.Unpack(field), level);
  }

  void Continue(Value suspended) {
    const Word object = suspended.low();
    const std::uint32_t part = suspended.high() & 15;
    const std::uint32_t level = suspended.high() >> 4;
    if (IsPair(object)) return ContinueList(object, part, level);

    const Word* words = context_.heap.Object(object);
    const bool is_node = LayoutOf(words[0]) == Layout::kNode;
    if (part == (is_node ? kNodeWords - 1 : LengthOf(words[0]))) return Put(">");
    if (part > 0) {
      Put(", ");
    } else if (is_node) {
      Put("AVL.<");
      PutHeight(object, ", ");
      PutHeight(words[kNodeLeft], ", ");
      PutHeight(words[kNodeRight], "; ");
    } else {
      Put("<");
    }
    BeginPart(object, part + 1, words[1 + part], is_node || part == 0 ? level : level + 1);
  }

  void ContinueList(Word pair, std::uint32_t part, std::uint32_t level) {
    enum Part : std::uint8_t { kFirstItem, kAfterItem, kAfterTail };
    const Word* fields = context_.heap.Object(pair);
    if (part == kFirstItem) {
      Put("(");
      BeginPart(pair, kAfterItem, fields[0], level);
    } else if (part == kAfterItem && level > limit_) {
      Put(" ... )");
    } else if (part == kAfterTail || fields[1] == kNilWord) {
      Put(")");
    } else if (IsPair(fields[1])) {
      Put(" ");
      BeginPart(fields[1], kAfterItem, *context_.heap.Object(fields[1]), level + 1);
    } else {
      Put(" . ");
      BeginPart(pair, kAfterTail, fields[1], level);
    }
  }

  Context& context_;
  Writer& writer_;
  std::span<Value> open_;  // The stack of unfinished objects.
  std::size_t count_ = 0;
  std::size_t work_ = 0;  // The fuel to charge, in bytes.
  std::uint32_t limit_;
  Error error_ = Error::kNone;
};

}  // namespace

Error Print(Context& context, Writer& writer, Value value, std::int32_t depth) {
  return Printer(context, writer, depth).Run(value);
}

Digits::Digits(std::int32_t number, std::uint32_t base) {
  auto magnitude = static_cast<std::uint32_t>(number);
  if (number < 0) magnitude = 0 - magnitude;
  do {
    buffer_[--start_] = DigitFor(magnitude % base);
    magnitude /= base;
  } while (magnitude != 0);
  if (number < 0) buffer_[--start_] = '-';
}

}  // namespace hh
