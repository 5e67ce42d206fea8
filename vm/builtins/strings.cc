#include <algorithm>

#include "vm/builtins/core.h"
#include "vm/builtins/search.h"
#include "vm/context.h"
#include "vm/printer.h"

namespace hh::builtins {
namespace {

// A plain loop is used instead of memcpy, because most strings are only a few bytes long.
std::uint8_t* Append(std::uint8_t* to, Bytes bytes) {
  for (const std::uint8_t byte : bytes) *to++ = byte;
  return to;
}

// Sets the result to a substring of `source`. That must be a reference to a stack slot, because
// allocating the result may move the string.
Error GivePart(Context& context, const Value& source, std::size_t start, std::size_t length) {
  std::uint8_t* bytes = context.GiveString(length);
  if (bytes == nullptr) return Error::kOutOfMemory;
  Append(bytes, context.heap.Text(source).subspan(start, length));
  return Error::kNone;
}

// Adds the size of `more` to `length`. The sum saturates just above the maximum string length, so
// that it cannot wrap around.
std::size_t AddLength(std::size_t length, Bytes more) {
  return std::min<std::size_t>(length + more.size(), kMaxObjectLength + 1);
}

// Copies `part` to offset `at` of `bytes`, and returns the offset of its end. With a null `bytes`
// it only computes that offset.
std::size_t CopyPart(std::uint8_t* bytes, std::size_t at, Bytes part) {
  if (bytes != nullptr) Append(bytes + at, part);
  return AddLength(at, part);
}

bool IsBase(Value base) { return base.number() >= 2 && base.number() <= 36; }

std::uint32_t DigitValue(std::uint8_t byte) {
  if (byte >= '0' && byte <= '9') return byte - '0';
  const int lower = byte | 0x20;
  return lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : 36;
}

}  // namespace

Error StringLength(Context& context, Arguments arguments) {
  return context.Give(Value::Bits(context.heap.Text(arguments[0]).size()));
}

Error Substring(Context& context, Arguments arguments) {
  if (arguments[1].number() < 0) return Error::kOutOfRange;
  const std::uint32_t size = context.heap.Text(arguments[0]).size();
  const std::uint32_t start = std::min(arguments[1].low(), size);
  // The count is read as unsigned, so a negative one selects the rest of the string.
  const std::uint32_t length = std::min(arguments[2].low(), size - start);
  if (length == size) return context.Give(arguments[0]);
  return GivePart(context, arguments[0], start, length);
}

Error Concatenate(Context& context, Arguments arguments) {
  std::size_t length = 0;
  for (const Value part : context.From(arguments))
    length = AddLength(length, context.heap.Text(part));
  std::uint8_t* bytes = context.GiveString(length);
  if (bytes == nullptr) return Error::kOutOfMemory;
  for (const Value part : context.From(arguments)) bytes = Append(bytes, context.heap.Text(part));
  return Error::kNone;
}

Error Join(Context& context, Arguments arguments) {
  const Heap& heap = context.heap;
  // The loop runs twice: first with a null `bytes` to measure the result, then to fill it in.
  for (std::uint8_t* bytes = nullptr;;) {
    std::size_t length = 0;
    const Bytes separator = heap.Text(arguments[1]);
    Word list = arguments[0].word();
    while (IsPair(list)) {
      const Word* pair = heap.Object(list);
      if ((pair[0] & kKindMask) != static_cast<Word>(Kind::kString)) return Error::kWrongType;
      length = CopyPart(bytes, length, heap.Text(Value::Of(pair[0])));
      if (pair[1] != kNilWord) length = CopyPart(bytes, length, separator);
      list = pair[1];
      context.Spend(Context::kBytesPerStep);
    }
    if (list != kNilWord) return Error::kWrongType;
    if (bytes != nullptr) return Error::kNone;
    bytes = context.GiveString(length);
    if (bytes == nullptr) return Error::kOutOfMemory;
  }
}

Error CompareStrings(Context& context, Arguments arguments) {
  return context.Give(Value::Int(hh::CompareStrings(context, arguments[0], arguments[1])));
}

Error FirstByte(Context& context, Arguments arguments) {
  const Bytes text = context.heap.Text(arguments[0]);
  return text.empty() ? Error::kOutOfRange : context.Give(Value::Int(text[0]));
}

Error OneByte(Context& context, Arguments arguments) {
  if (arguments[0].low() > 0xFF) return Error::kOutOfRange;
  return context.GiveCopy({{static_cast<std::uint8_t>(arguments[0].low())}});
}

Error FindFirst(Context& context, Arguments arguments) {
  return context.Give(Value::Int(Search(context, arguments, kWholeText, Scan::kForward)));
}

Error FindLast(Context& context, Arguments arguments) {
  return context.Give(Value::Int(Search(context, arguments, kWholeText, Scan::kBackward)));
}

Error SplitLast(Context& context, Arguments arguments) {
  const std::int32_t start = Search(context, arguments, kWholeText, Scan::kBackward);
  if (start == kAbsent) return context.Give(Value::Nil());
  const std::size_t end = start + context.heap.Text(arguments[1]).size();
  const std::size_t after = context.heap.Text(arguments[0]).size() - end;
  if (GivePart(context, arguments[0], end, after) != Error::kNone) return Error::kOutOfMemory;
  arguments[1] = context.result;
  if (GivePart(context, arguments[0], 0, start) != Error::kNone) return Error::kOutOfMemory;
  arguments[0] = context.result;
  return context.GiveTuple(arguments);
}

// This is a builtin because a library version, calling `strsplit-last` repeatedly, would copy the
// front of the string once for each piece.
Error Split(Context& context, Arguments arguments) {
  Heap& heap = context.heap;
  const std::size_t separator_size = heap.Text(arguments[1]).size();
  if (separator_size == 0) return Error::kOutOfRange;
  if (context.Scratch().size() < 2) return Error::kStackOverflow;
  Value& pieces = *context.sp++ = Value::Nil();
  Value& piece = *context.sp++ = Value::Nil();
  for (std::size_t end = heap.Text(arguments[0]).size();;) {
    const std::int32_t found = Search(context, arguments, end, Scan::kBackward);
    const std::size_t start = found == kAbsent ? 0 : found + separator_size;
    if (GivePart(context, arguments[0], start, end - start) != Error::kNone) break;
    piece = context.result;
    if (!context.Reserve(2)) break;
    pieces = Value::Of(Kind::kPair, heap.Cons(piece.word(Kind::kString), pieces.word()));
    if (found == kAbsent) return context.Give(pieces);
    end = found;
  }
  return Error::kOutOfMemory;
}

Error FormatInteger(Context& context, Arguments arguments) {
  if (!IsBase(arguments[1])) return Error::kOutOfRange;
  return context.GiveCopy(Digits(arguments[0].number(), arguments[1].low()).bytes());
}

Error ParseInteger(Context& context, Arguments arguments) {
  if (!IsBase(arguments[1])) return Error::kOutOfRange;
  const std::uint32_t base = arguments[1].low();
  const Bytes text = context.heap.Text(arguments[0]);
  const std::uint8_t* at = text.data();
  const std::uint8_t* const end = at + text.size();
  while (at != end && (*at == ' ' || *at == '\t' || *at == '\n')) ++at;
  const bool negative = at != end && *at == '-';
  if (negative) ++at;
  std::uint32_t number = 0;
  for (; at != end && DigitValue(*at) < base; ++at) number = number * base + DigitValue(*at);
  context.Spend(at - text.data());
  return context.Give(Value::Bits(negative ? 0 - number : number));
}

Error Hex(Context& context, Arguments arguments) {
  const std::size_t size = context.heap.Text(arguments[0]).size();
  if (size == 0) return context.Give(arguments[0]);
  std::uint8_t* const start = context.GiveString(3 * size - 1);
  if (start == nullptr) return Error::kOutOfMemory;
  std::uint8_t* to = start;
  for (const std::uint8_t byte : context.heap.Text(arguments[0])) {
    if (to != start) *to++ = ' ';
    *to++ = DigitFor(byte >> 4);
    *to++ = DigitFor(byte & 15);
  }
  return Error::kNone;
}

// A symbol is laid out as a string is, so its name needs no copy.
Error SymbolName(Context& context, Arguments arguments) {
  return context.Give(Value::Of(Reference(Kind::kString, IndexOf(arguments[0].word()))));
}

}  // namespace hh::builtins
