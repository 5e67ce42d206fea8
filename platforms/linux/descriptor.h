// What the kinds of stream on Linux share. The context of each is a descriptor that never blocks.
#pragma once

#include <cerrno>
#include <optional>
#include <string>

#include "vm/stream.h"

namespace hh::descriptor {

Error FromErrno(int number);
// Nothing if it holds a zero byte, which would cut it short.
std::optional<std::string> CString(Context& context, Value string);

Error Read(Context& context, Stream& stream, std::span<std::uint8_t>& room);
Error Write(Context& context, Stream& stream, Bytes& bytes);
// For a socket, whose other end may be gone without that raising a signal.
Error Send(Context& context, Stream& stream, Bytes& bytes);
bool IsReady(Stream& stream, Direction direction);
void Close(Stream& stream);

// For `open`. `is_set_up` is called with the new descriptor, and leaves `errno` set if it says no.
Error Adopt(Stream& stream, int descriptor, auto is_set_up) {
  if (descriptor < 0) return FromErrno(errno);
  stream.Begin(descriptor);
  if (is_set_up(descriptor)) return Error::kNone;
  const Error error = FromErrno(errno);
  Close(stream);
  return error;
}

}  // namespace hh::descriptor
