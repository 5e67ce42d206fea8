#include "platforms/linux/descriptor.h"

#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "platforms/linux/waiting.h"

namespace hh::descriptor {
namespace {

Error Advance(auto& bytes, ssize_t count) {
  if (count < 0) return FromErrno(errno);
  bytes = bytes.subspan(count);
  return Error::kNone;
}

}  // namespace

Error FromErrno(int number) {
  switch (number) {
      // clang-format off
    case EAGAIN: case EINTR: case ECONNABORTED:             return Error::kNotReady;
    case EMFILE: case ENFILE:                               return Error::kTooManyStreams;
    case ENOENT: case ENOTDIR: case ENODEV: case ENXIO:
    case EADDRNOTAVAIL: case EAFNOSUPPORT:                  return Error::kNotFound;
    case EACCES: case EPERM: case EROFS:                    return Error::kDenied;
    case EBUSY: case EADDRINUSE:                            return Error::kBusy;
    case ECONNREFUSED: case ETIMEDOUT: case EHOSTUNREACH:
    case ENETUNREACH: case ENETDOWN:                        return Error::kNoAnswer;
    case ECONNRESET: case EPIPE:                            return Error::kDisconnected;
    case ENOSPC: case EDQUOT: case EFBIG: case ENOBUFS:     return Error::kNoSpace;
    case EBADF: case ESPIPE: case EISDIR: case ENOTTY:
    case EINVAL: case EMSGSIZE:                             return Error::kUnsupported;
    default:                                                return Error::kStreamFailed;
      // clang-format on
  }
}

std::optional<std::string> CString(Context& context, Value string) {
  const Bytes bytes = context.heap.Text(string);
  context.Spend(Context::kBytesPerStep + bytes.size());
  std::string text(bytes.begin(), bytes.end());
  return text.find('\0') == std::string::npos ? std::optional(text) : std::nullopt;
}

Error Read(Context& /*context*/, Stream& stream, std::span<std::uint8_t>& room) {
  return Advance(room, read(stream.As<int>(), room.data(), room.size()));
}

// Writing to a pipe with no reader raises SIGPIPE, which would kill the process. So the signal is
// blocked during the write, and consumed if it was raised.
Error Write(Context& /*context*/, Stream& stream, Bytes& bytes) {
  sigset_t broken_pipe;
  sigset_t before;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  const Error error = Advance(bytes, write(stream.As<int>(), bytes.data(), bytes.size()));
  const timespec no_time{};
  if (error == Error::kDisconnected) sigtimedwait(&broken_pipe, nullptr, &no_time);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return error;
}

Error Send(Context& /*context*/, Stream& stream, Bytes& bytes) {
  return Advance(bytes, send(stream.As<int>(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

bool IsReady(Stream& stream, Direction direction) {
  return waiting::IsReady(stream.As<int>(), direction == Direction::kRead ? POLLIN : POLLOUT);
}

void Close(Stream& stream) { close(stream.As<int>()); }

}  // namespace hh::descriptor
