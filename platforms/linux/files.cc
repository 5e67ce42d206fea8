// Files and serial ports.
#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "platforms/devices/drivers.h"
#include "platforms/linux/descriptor.h"
#include "platforms/linux/linux_streams.h"
#include "platforms/linux/waiting.h"

namespace hh {
namespace {

using namespace descriptor;

constexpr int kOpenFlags = O_NONBLOCK | O_CLOEXEC | O_NOCTTY | O_LARGEFILE;

constexpr std::array<std::pair<std::string_view, int>, 4> kModes{{
    {"read", O_RDONLY},
    {"write", O_WRONLY | O_CREAT | O_TRUNC},
    {"append", O_WRONLY | O_CREAT | O_APPEND},
    {"update", O_RDWR | O_CREAT},
}};

#define HH_SPEED(baud) std::pair<std::int32_t, speed_t>(baud, B##baud)
constexpr std::array kSpeeds{HH_SPEED(300),    HH_SPEED(1200),   HH_SPEED(2400),
                             HH_SPEED(4800),   HH_SPEED(9600),   HH_SPEED(19200),
                             HH_SPEED(38400),  HH_SPEED(57600),  HH_SPEED(115200),
                             HH_SPEED(230400), HH_SPEED(460800), HH_SPEED(921600)};
#undef HH_SPEED

const auto* Find(const auto& table, const auto& key) {
  const auto row =
      std::find_if(table.begin(), table.end(), [&](auto& entry) { return entry.first == key; });
  return row == table.end() ? nullptr : &row->second;
}

Error Open(Context& context, Stream& stream, Arguments arguments) {
  const auto path = CString(context, arguments[0]);
  const int* flags = Find(kModes, CString(context, arguments[1]).value_or(""));
  if (!path || flags == nullptr) return Error::kOutOfRange;
  const Error error =
      Adopt(stream, open(path->c_str(), *flags | kOpenFlags, 0666), [](int) { return true; });
  return error == Error::kNotReady ? Error::kBusy : error;
}

Error Seek(Context& /*context*/, Stream& stream, std::int32_t& offset, Whence whence) {
  constexpr std::array kWhence{SEEK_SET, SEEK_CUR, SEEK_END};
  const off64_t position = lseek64(stream.As<int>(), offset, kWhence[static_cast<int>(whence)]);
  if (position < 0 && errno != EINVAL) return FromErrno(errno);
  offset = static_cast<std::int32_t>(position);
  return position < 0 || position > std::numeric_limits<std::int32_t>::max() ? Error::kOutOfRange
                                                                             : Error::kNone;
}

Error OpenSerial(Context& context, Stream& stream, Arguments arguments) {
  if (!arguments[0].Is(Kind::kString)) return Error::kNotFound;
  const auto path = CString(context, arguments[0]);
  const speed_t* speed = Find(kSpeeds, arguments[1].number());
  if (!path || speed == nullptr) return Error::kOutOfRange;
  return Adopt(stream, open(path->c_str(), O_RDWR | kOpenFlags), [&](int port) {
    termios settings{};
    if (tcgetattr(port, &settings) != 0) return false;
    cfmakeraw(&settings);
    settings.c_cflag = (settings.c_cflag & ~(CSTOPB | CRTSCTS)) | CLOCAL | CREAD;
    settings.c_iflag &= ~IXOFF;
    return cfsetspeed(&settings, *speed) == 0 && tcsetattr(port, TCSANOW, &settings) == 0;
  });
}

constexpr StreamKind kFile{Open, Read, Write, Seek, IsReady, Close};

}  // namespace

constinit const StreamKind drivers::kUart{OpenSerial, Read, Write, nullptr, IsReady, Close};

Error linux_streams::OpenFile(Context& context, Arguments arguments) {
  return Streams::Open(context, arguments, kFile);
}

Error linux_streams::IsDescriptorReady(Context& context, Arguments arguments) {
  if (arguments[0].number() < 0) return Error::kOutOfRange;
  const short events = arguments[1].IsTrue() ? POLLOUT : POLLIN;
  return context.Give(Value::Bool(waiting::IsReady(arguments[0].number(), events)));
}

}  // namespace hh
