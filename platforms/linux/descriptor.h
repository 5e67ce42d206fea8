// The operations that Linux's kinds of stream share. Each such stream stores a non-blocking file
// descriptor.
#pragma once

#include <cerrno>
#include <optional>
#include <string>

#include "vm/stream.h"

namespace hh::descriptor {

Error FromErrno(int number);
// Copies a string for a system call. Returns nothing if it contains a zero byte, which would
// truncate it.
std::optional<std::string> CString(Context& context, Value string);

Error Read(Context& context, Stream& stream, std::span<std::uint8_t>& room);
Error Write(Context& context, Stream& stream, Bytes& bytes);
// Like `Write`, for a socket. MSG_NOSIGNAL prevents SIGPIPE if the peer has closed the connection.
Error Send(Context& context, Stream& stream, Bytes& bytes);
bool IsReady(Stream& stream, Direction direction);
void Close(Stream& stream);

// Makes `stream` own a newly opened descriptor, which is negative if opening failed. `set_up` is
// called to configure the descriptor. If it returns false, with `errno` set, the descriptor is
// closed again.
Error Adopt(Stream& stream, int descriptor, auto set_up) {
  if (descriptor < 0) return FromErrno(errno);
  stream.Begin(descriptor);
  if (set_up(descriptor)) return Error::kNone;
  const Error error = FromErrno(errno);
  Close(stream);
  return error;
}

}  // namespace hh::descriptor
