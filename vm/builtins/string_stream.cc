// A stream over a string in the heap. Until the first write, it reads from the string that the
// program passed in. The first write copies that into a longer buffer, which only the stream refers
// to and which it may therefore modify.
#include <algorithm>

#include "vm/builtins/streams.h"
#include "vm/stream.h"

namespace hh::builtins {
namespace {

struct Cursor {
  std::uint32_t position;
  std::uint32_t size;  // Bytes in use. Less than the string's length only after the first write.
};

Bytes Buffer(Context& context, const Stream& stream) {
  return context.heap.Text(Streams::Kept(context, stream));
}

Error Open(Context& context, Stream& stream, Arguments arguments) {
  Streams::Kept(context, stream) = arguments[0];
  stream.Begin(Cursor{0, static_cast<std::uint32_t>(context.heap.Text(arguments[0]).size())});
  return Error::kNone;
}

Error Read(Context& context, Stream& stream, std::span<std::uint8_t>& room) {
  Cursor& cursor = stream.As<Cursor>();
  const Bytes buffer = Buffer(context, stream);
  for (; !room.empty() && cursor.position < cursor.size; room = room.subspan(1)) {
    room[0] = buffer[cursor.position++];
  }
  return Error::kNone;
}

Error Write(Context& context, Stream& stream, Bytes& bytes) {
  Cursor& cursor = stream.As<Cursor>();
  const std::uint32_t size = std::max<std::uint32_t>(cursor.size, cursor.position + bytes.size());
  if (size >= Buffer(context, stream).size()) {
    std::uint8_t* larger = context.GiveString(size + cursor.size / 2 + 1);
    if (larger == nullptr) return Error::kOutOfMemory;
    for (const std::uint8_t byte : Buffer(context, stream)) *larger++ = byte;
    Streams::Kept(context, stream) = context.result;
    return Error::kNone;
  }
  auto* buffer = const_cast<std::uint8_t*>(Buffer(context, stream).data());
  for (const std::uint8_t byte : bytes) buffer[cursor.position++] = byte;
  cursor.size = size;
  bytes = {};
  return Error::kNone;
}

std::uint32_t Origin(const Cursor& cursor, Whence whence) {
  switch (whence) {
    case Whence::kStart:
      break;
    case Whence::kHere:
      return cursor.position;
    case Whence::kEnd:
      return cursor.size;
  }
  return 0;
}

Error Seek(Context& /*context*/, Stream& stream, std::int32_t& offset, Whence whence) {
  Cursor& cursor = stream.As<Cursor>();
  const std::uint32_t position = Origin(cursor, whence) + offset;
  if (position > cursor.size) return Error::kOutOfRange;
  offset = static_cast<std::int32_t>(cursor.position = position);
  return Error::kNone;
}

constexpr StreamKind kString{Open, Read, Write, Seek};

}  // namespace

Error OpenString(Context& context, Arguments arguments) {
  return Streams::Open(context, arguments, kString);
}

}  // namespace hh::builtins
