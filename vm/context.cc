#include "vm/context.h"

#include <algorithm>

namespace hh {

// A full collection also ends the slice. Otherwise a program with a nearly full heap could keep the
// embedder waiting through many collections in a row.
bool Context::Collect(std::uint32_t words) {
  if (heap.Collect({roots, sp}, words, *host)) {
    fuel = std::min<std::int32_t>(fuel, -1);
    Spend((heap.used_words() + (sp - roots)) * sizeof(Word));
  }
  return words <= heap.free_words();
}

std::uint8_t* Context::GiveString(std::size_t length) {
  if (length > kMaxObjectLength || !Reserve(WordsForBytes(length))) return nullptr;
  Spend(length);
  Word* object = heap.Take(WordsForBytes(length));
  object[0] = Header(Layout::kBytes, length);
  result = Value::Of(heap.Refer(Kind::kString, object));
  return reinterpret_cast<std::uint8_t*>(object + 1);
}

Error Context::GiveCopy(Bytes bytes) {
  std::uint8_t* to = GiveString(bytes.size());
  if (to == nullptr) return Error::kOutOfMemory;
  for (const std::uint8_t byte : bytes) *to++ = byte;
  return Error::kNone;
}

bool Context::PackInPlace(Arguments values, std::uint32_t words) {
  for (const Value value : From(values)) {
    if (!IsUnboxed(value)) words += kBoxWords;
  }
  if (!Reserve(words)) return false;
  for (Value& value : From(values)) value = Value::Bits(heap.Pack(value));
  return true;
}

Error Context::GiveTuple(Arguments fields) {
  const std::uint32_t count = sp - fields;
  if (count < 2 || count > kMaxTupleFields) return Error::kOutOfRange;
  if (!PackInPlace(fields, count == 2 ? 2 : 1 + count)) return Error::kOutOfMemory;
  if (count == 2) return Give(Value::Of(heap.Cons(fields[0].low(), fields[1].low())));
  Word* tuple = heap.Take(1 + count);
  tuple[0] = Header(Layout::kFields, count);
  for (std::uint32_t i = 0; i < count; ++i) tuple[1 + i] = fields[i].low();
  return Give(Value::Of(heap.Refer(Kind::kTuple, tuple)));
}

Error Context::GiveList(Arguments items) {
  if (!PackInPlace(items, 2 * (sp - items))) return Error::kOutOfMemory;
  Word list = kNilWord;
  for (std::size_t i = (sp - items); i-- > 0;) list = heap.Cons(items[i].low(), list);
  return Give(Value::Of(list));
}

Error Context::GiveClosure(std::uint32_t function, Arguments captures) {
  const std::uint32_t count = sp - captures;
  if (!PackInPlace(captures, 2 + count)) return Error::kOutOfMemory;
  Word* closure = heap.Take(2 + count);
  closure[0] = Header(Layout::kClosure, 1 + count);
  closure[1] = SmallInt(static_cast<std::int32_t>(function));
  for (std::uint32_t i = 0; i < count; ++i) closure[2 + i] = captures[i].low();
  return Give(Value::Of(heap.Refer(Kind::kFunction, closure)));
}

bool HaveSameContent(Context& context, Value a, Value b) {
  const Heap& heap = context.heap;
  const Word* first = heap.Object(a);
  const Word* second = heap.Object(b);
  if (*first != *second) return false;  // The headers hold the lengths.
  if (a.Is(Kind::kString)) return CompareStrings(context, a, b) == 0;
  context.Spend(LengthOf(*first) * sizeof(Word));
  for (std::uint32_t i = LengthOf(*first); i > 0; --i) {
    if (heap.Unpack(first[i]) != heap.Unpack(second[i])) return false;
  }
  return true;
}

int CompareStrings(Context& context, Value first, Value second) {
  const Bytes a = context.heap.Text(first);
  const Bytes b = context.heap.Text(second);
  const std::size_t shared = std::min(a.size(), b.size());
  int difference = static_cast<int>(a.size() - b.size());
  std::size_t i = 0;
  for (; i < shared; ++i) {
    if (a[i] == b[i]) continue;
    difference = a[i] - b[i];
    break;
  }
  context.Spend(i);
  return difference < 0 ? -1 : difference > 0 ? 1 : 0;
}

}  // namespace hh
