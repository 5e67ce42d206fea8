#include "vm/builtins/streams.h"

#include "vm/stream.h"

namespace hh::builtins {

// Reads up to `arguments[1]` bytes. The result is a string, or nil if the stream is not ready.
Error ReadStream(Context& context, Arguments arguments) {
  Stream* stream = nullptr;
  if (const Error error = Streams::Find(context, arguments[0], stream); error != Error::kNone) {
    return error;
  }
  if (arguments[1].number() < 0) return Error::kOutOfRange;
  if (stream->kind->read == nullptr) return Error::kUnsupported;
  const std::uint32_t max_bytes = arguments[1].low();
  std::uint8_t* const bytes = context.GiveString(max_bytes);
  if (bytes == nullptr) return Error::kOutOfMemory;
  std::span room(bytes, max_bytes);
  const Error error = max_bytes == 0 ? Error::kNone : stream->kind->read(context, *stream, room);
  context.heap.Shorten(context.result, max_bytes - room.size());
  return error == Error::kNotReady ? context.Give(Value::Nil()) : error;
}

// Writes the string `arguments[1]`, starting at its offset `arguments[2]`. The result is the offset
// of the first byte not yet written, or nil if the stream is not ready.
Error WriteStream(Context& context, Arguments arguments) {
  Stream* stream = nullptr;
  if (const Error error = Streams::Find(context, arguments[0], stream); error != Error::kNone) {
    return error;
  }
  if (stream->kind->write == nullptr) return Error::kUnsupported;
  Bytes bytes = context.heap.Text(arguments[1]);
  const std::uint32_t size = bytes.size();
  if (arguments[2].low() > size) return Error::kOutOfRange;
  bytes = bytes.subspan(arguments[2].low());
  const Error error = bytes.empty() ? Error::kNone : stream->kind->write(context, *stream, bytes);
  context.Spend(size - arguments[2].low() - bytes.size());
  if (error == Error::kNotReady) return context.Give(Value::Nil());
  context.result = Value::Bits(size - bytes.size());
  return error;
}

Error SeekStream(Context& context, Arguments arguments) {
  Stream* stream = nullptr;
  Error error = Streams::Find(context, arguments[0], stream);
  if (error != Error::kNone) return error;
  if (arguments[2].low() > static_cast<std::uint32_t>(Whence::kEnd)) return Error::kOutOfRange;
  if (stream->kind->seek == nullptr) return Error::kUnsupported;
  std::int32_t offset = arguments[1].number();
  error = stream->kind->seek(context, *stream, offset, static_cast<Whence>(arguments[2].low()));
  context.result = Value::Int(offset);
  return error;
}

Error IsStreamReady(Context& context, Arguments arguments) {
  Stream* stream = nullptr;
  if (const Error error = Streams::Find(context, arguments[0], stream); error != Error::kNone) {
    return error;
  }
  const auto is_ready = stream->kind->is_ready;
  const Direction direction = arguments[1].IsTrue() ? Direction::kWrite : Direction::kRead;
  return context.Give(Value::Bool(is_ready == nullptr || is_ready(*stream, direction)));
}

Error CloseStream(Context& context, Arguments arguments) {
  Stream* stream = nullptr;
  if (const Error error = Streams::Find(context, arguments[0], stream); error != Error::kNone) {
    return error;
  }
  Streams::Close(context, *stream);
  return context.Give(Value::Nil());
}

Error StreamFailure(Context& context, Arguments /*arguments*/) {
  return context.Give(Value::Bits(static_cast<std::uint32_t>(context.stream_failure)));
}

}  // namespace hh::builtins
