#include "vm/builtins/core.h"
#include "vm/context.h"

namespace hh::builtins {
namespace {

Error CheckIndex(std::span<const Word> fields, Value index) {
  if (fields.empty()) return Error::kWrongType;
  return index.low() < fields.size() ? Error::kNone : Error::kOutOfRange;
}

bool Push(Context& context, Word field) {
  if (context.Scratch().empty()) return false;
  *context.sp++ = context.heap.Unpack(field);
  return true;
}

}  // namespace

Error TupleFromList(Context& context, Arguments arguments) {
  Value* const fields = context.sp;
  Word list = arguments[0].word();
  for (std::uint32_t count = 0; IsPair(list); ++count) {
    if (count == kMaxTupleFields) return Error::kOutOfRange;
    const Word* pair = context.heap.Object(list);
    if (!Push(context, pair[0])) return Error::kStackOverflow;
    list = pair[1];
  }
  return list == kNilWord ? context.GiveTuple(fields) : Error::kWrongType;
}

Error TupleArity(Context& context, Arguments arguments) {
  return context.Give(Value::Bits(context.heap.Fields(arguments[0]).size()));
}

Error TupleIndex(Context& context, Arguments arguments) {
  const std::span<const Word> fields = context.heap.Fields(arguments[0]);
  if (const Error error = CheckIndex(fields, arguments[1]); error != Error::kNone) return error;
  return context.Give(context.heap.Unpack(fields[arguments[1].low()]));
}

Error TupleWith(Context& context, Arguments arguments) {
  Heap& heap = context.heap;
  if (const Error error = TupleIndex(context, arguments); error != Error::kNone) return error;
  const std::uint32_t header_words = arguments[0].Is(Kind::kPair) ? 0 : 1;
  const std::uint32_t words = header_words != 0 ? 1 + LengthOf(*heap.Object(arguments[0])) : 2;
  if (!context.Reserve(words + kBoxWords)) return Error::kOutOfMemory;

  const Word changed = heap.Pack(arguments[2]);
  const Word* original = heap.Object(arguments[0]);
  Word* copy = heap.Take(words);
  for (std::uint32_t i = 0; i < words; ++i) copy[i] = original[i];
  copy[header_words + arguments[1].low()] = changed;
  return context.Give(Value::Of(heap.Refer(arguments[0].kind(), copy)));
}

}  // namespace hh::builtins
