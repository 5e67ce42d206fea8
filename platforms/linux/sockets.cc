// TCP, UDP and SocketCAN. Only numeric addresses and "localhost" are accepted, because a DNS lookup
// would block.
#include <arpa/inet.h>
#include <linux/can.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "platforms/devices/drivers.h"
#include "platforms/linux/descriptor.h"
#include "platforms/linux/linux_streams.h"

namespace hh {
namespace {

using namespace descriptor;

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr int kOn = 1;

union Address {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

std::optional<Address> AddressIn(Context& context, Arguments arguments) {
  std::string host = CString(context, arguments[0]).value_or("");
  if (host == "localhost") host = "127.0.0.1";
  if (arguments[1].low() > 0xFFFF) return std::nullopt;
  const in_port_t port = htons(arguments[1].low());
  Address address{};
  if (in_addr number{}; inet_pton(AF_INET, host.c_str(), &number) == 1) {
    address.v4 = {AF_INET, port, number, {}};
    return address;
  }
  address.v6.sin6_family = AF_INET6;
  address.v6.sin6_port = port;
  if (inet_pton(AF_INET6, host.c_str(), &address.v6.sin6_addr) != 1) return std::nullopt;
  return address;
}

bool DisableNagle(int socket) {
  return setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &kOn, sizeof(kOn)) == 0;
}

Error OpenConnection(Context& context, Stream& stream, Arguments arguments) {
  const auto address = AddressIn(context, arguments);
  if (!address) return Error::kNotFound;
  const int type = arguments[2].IsTrue() ? SOCK_DGRAM : SOCK_STREAM;
  const Error error =
      Adopt(stream, socket(address->any.sa_family, type | kSocketFlags, 0), [&](int fd) {
        return (type == SOCK_DGRAM || DisableNagle(fd)) &&
               (connect(fd, &address->any, sizeof(*address)) == 0 || errno == EINPROGRESS);
      });
  return error == Error::kNotReady ? Error::kBusy : error;
}

Error OpenListener(Context& context, Stream& stream, Arguments arguments) {
  const auto address = AddressIn(context, arguments);
  if (!address) return Error::kNotFound;
  return Adopt(stream, socket(address->any.sa_family, SOCK_STREAM | kSocketFlags, 0), [&](int fd) {
    return setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &kOn, sizeof(kOn)) == 0 &&
           bind(fd, &address->any, sizeof(*address)) == 0 && listen(fd, SOMAXCONN) == 0;
  });
}

// Gets the descriptor of a stream. The streams that have one are recognised by their `close`
// function.
Error FindSocket(Context& context, Value handle, int& socket) {
  Stream* stream = nullptr;
  if (const Error error = Streams::Find(context, handle, stream); error != Error::kNone)
    return error;
  if (stream->kind->close != Close) return Error::kUnsupported;
  socket = stream->As<int>();
  return Error::kNone;
}

Error OpenAccepted(Context& context, Stream& stream, Arguments arguments) {
  int listener = -1;
  if (const Error error = FindSocket(context, arguments[0], listener); error != Error::kNone) {
    return error;
  }
  return Adopt(stream, accept4(listener, nullptr, nullptr, kSocketFlags), DisableNagle);
}

// The bit rate argument is ignored, because on Linux the system configures it for the interface.
Error OpenCan(Context& context, Stream& stream, Arguments arguments) {
  static_assert(sizeof(can_frame) == sizeof(drivers::CanFrame));
  const bool is_named = arguments[0].Is(Kind::kString);
  if (!is_named && !arguments[0].Is(Kind::kInt)) return Error::kWrongType;
  const std::string name = is_named ? CString(context, arguments[0]).value_or("")
                                    : "can" + std::to_string(arguments[0].number());
  sockaddr_can address{};
  address.can_family = AF_CAN;
  address.can_ifindex = static_cast<int>(if_nametoindex(name.c_str()));
  if (address.can_ifindex == 0) return Error::kNotFound;
  return Adopt(stream, socket(AF_CAN, SOCK_RAW | kSocketFlags, CAN_RAW), [&](int fd) {
    return bind(fd, reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0;
  });
}

constexpr StreamKind kConnection{OpenConnection, Read, Send, nullptr, IsReady, Close};
constexpr StreamKind kAccepted{OpenAccepted, Read, Send, nullptr, IsReady, Close};
constexpr StreamKind kListener{.open = OpenListener, .is_ready = IsReady, .close = Close};

}  // namespace

constinit const StreamKind drivers::kCan{OpenCan, Read, Send, nullptr, IsReady, Close};

namespace linux_streams {

Error Connect(Context& context, Arguments arguments) {
  return Streams::Open(context, arguments, kConnection);
}

Error Listen(Context& context, Arguments arguments) {
  return Streams::Open(context, arguments, kListener);
}

Error Accept(Context& context, Arguments arguments) {
  return Streams::Open(context, arguments, kAccepted);
}

// Reports whether connecting succeeded. Call it once the socket is writable. The result is the
// stream.
Error CheckConnection(Context& context, Arguments arguments) {
  int socket = -1;
  if (const Error error = FindSocket(context, arguments[0], socket); error != Error::kNone)
    return error;
  int failure = 0;
  socklen_t size = sizeof(failure);
  if (getsockopt(socket, SOL_SOCKET, SO_ERROR, &failure, &size) != 0) failure = errno;
  return failure == 0 ? context.Give(arguments[0]) : FromErrno(failure);
}

Error LocalPort(Context& context, Arguments arguments) {
  int socket = -1;
  if (const Error error = FindSocket(context, arguments[0], socket); error != Error::kNone)
    return error;
  Address address{};
  socklen_t size = sizeof(address);
  if (getsockname(socket, &address.any, &size) != 0) return Error::kUnsupported;
  return context.Give(Value::Bits(ntohs(address.v4.sin_port)));
}

}  // namespace linux_streams
}  // namespace hh
