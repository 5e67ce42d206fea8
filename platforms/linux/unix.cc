#include "platforms/linux/unix.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

#include "platforms/linux/descriptor.h"

namespace hh::unix_calls {
namespace {

using descriptor::CString;

// The kernel may write this much to the argument of an ioctl, whatever the string's length.
constexpr std::size_t kMaxArgumentBytes = 1 << 14;
// The fuel that a system call costs, expressed in bytes for `Context::Spend`.
constexpr std::size_t kSystemCallCost = 256;

// These are global to the process, like the descriptors that they refer to.
int last_errno = 0;
fd_set readable;
fd_set writable;

// Called before a system call that writes, blocks or starts a process, so that buffered output
// appears in the right order.
void FlushOutput() { std::fflush(stdout); }

bool Succeeded(std::int64_t result) {
  if (result == -1) last_errno = errno;
  return result != -1;
}

Error GiveResult(Context& context, std::int64_t result) {
  context.Spend(kSystemCallCost);
  Succeeded(result);
  return context.Give(Value::Int(static_cast<std::int32_t>(result)));
}

Bytes BytesOf(const void* data, std::size_t size) {
  return {static_cast<const std::uint8_t*>(data), size};
}

// Sets the result to a pair of `first` and a string with the bytes of `second`.
Error GivePair(Context& context, Value first, Bytes second) {
  Value* const fields = context.sp;  // Every frame has spare slots.
  *context.sp++ = first;
  if (const Error error = context.GiveCopy(second); error != Error::kNone) return error;
  *context.sp++ = context.result;
  return context.GiveTuple(fields);
}

// Allocates a string of `max_bytes` as the result, calls `fill` to read into it, and shortens it to
// the bytes read. `count` receives the return value of `fill`.
Error Receive(Context& context, Value max_bytes, ssize_t& count, auto fill) {
  if (max_bytes.number() < 0) return Error::kOutOfRange;
  std::uint8_t* bytes = context.GiveString(max_bytes.low());
  if (bytes == nullptr) return Error::kOutOfMemory;
  FlushOutput();
  context.Spend(kSystemCallCost);
  count = fill(bytes, max_bytes.low());
  context.heap.Shorten(context.result,
                       Succeeded(count) ? std::min<std::size_t>(count, max_bytes.low()) : 0);
  return Error::kNone;
}

struct Address {
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  Bytes bytes() const { return BytesOf(&storage, std::min<std::size_t>(size, sizeof(storage))); }

  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);
};

Error WithAddress(Context& context, Value string, auto call) {
  const Bytes bytes = context.heap.Text(string);
  FlushOutput();
  const auto* address = bytes.empty() ? nullptr : reinterpret_cast<const sockaddr*>(bytes.data());
  return GiveResult(context, call(address, bytes.size()));
}

Error WithPath(Context& context, Value string, auto use) {
  const auto path = CString(context, string);
  return path ? use(path->c_str()) : Error::kOutOfRange;
}

Error WithTermios(Context& context, Value string, auto use) {
  termios settings{};
  const Bytes bytes = context.heap.Text(string);
  if (bytes.size() != sizeof(settings)) return Error::kOutOfRange;
  std::memcpy(&settings, bytes.data(), sizeof(settings));
  return use(settings);
}

Error ChangeTermios(Context& context, Value string, auto change) {
  return WithTermios(context, string, [&](termios& settings) {
    if (change(&settings) != 0) return Error::kOutOfRange;
    return context.GiveCopy(BytesOf(&settings, sizeof(settings)));
  });
}

// Implements fcntl and ioctl. `call` gets an integer argument as it is, or the address of a copy of
// a string argument. With `gives_copy`, the result includes that copy as the kernel left it.
Error Control(Context& context, Value argument, bool gives_copy, auto call) {
  if (argument.Is(Kind::kInt)) return GiveResult(context, call(long{argument.number()}));
  if (!argument.Is(Kind::kString)) return Error::kWrongType;
  const Bytes given = context.heap.Text(argument);
  std::vector<std::uint8_t> copy(given.begin(), given.end());
  copy.resize(std::max(given.size(), kMaxArgumentBytes));
  context.Spend(copy.size());
  const Error error = GiveResult(context, call(copy.data()));
  return gives_copy ? GivePair(context, context.result, Bytes(copy).first(given.size())) : error;
}

Error AddTo(fd_set& set, Context& context, Value descriptor) {
  if (descriptor.low() >= FD_SETSIZE) return Error::kOutOfRange;
  FD_SET(descriptor.number(), &set);
  return context.Give(Value::Nil());
}

Error IsIn(const fd_set& set, Context& context, Value descriptor) {
  if (descriptor.low() >= FD_SETSIZE) return Error::kOutOfRange;
  return context.Give(Value::Bool(FD_ISSET(descriptor.number(), &set)));
}

}  // namespace

Error GetTime(Context& context, Arguments arguments) {
  context.Spend(kSystemCallCost);
  timeval now{};
  gettimeofday(&now, nullptr);
  *context.sp++ = Value::Bits(now.tv_sec);
  *context.sp++ = Value::Bits(now.tv_usec);
  return context.GiveTuple(arguments);
}

Error Sleep(Context& context, Arguments arguments) {
  FlushOutput();
  return GiveResult(context, usleep(std::max(arguments[0].number(), 0)));
}

Error Errno(Context& context, Arguments /*arguments*/) {
  return context.Give(Value::Int(last_errno));
}

Error Fork(Context& context, Arguments /*arguments*/) {
  FlushOutput();
  return GiveResult(context, fork());
}

Error Exec(Context& context, Arguments arguments) {
  const Heap& heap = context.heap;
  std::vector<std::string> words;
  Value list = arguments[1];
  for (; list.Is(Kind::kPair); list = heap.Unpack(heap.Object(list)[1])) {
    const Value word = heap.Unpack(heap.Object(list)[0]);
    if (!word.Is(Kind::kString)) return Error::kWrongType;
    const auto text = CString(context, word);
    if (!text) return Error::kOutOfRange;
    words.push_back(*text);
  }
  if (list != Value::Nil() || arguments[2] != Value::Nil()) return Error::kWrongType;
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(),
                 [](std::string& word) { return word.data(); });
  FlushOutput();
  return WithPath(context, arguments[0], [&](const char* path) {
    return GiveResult(context, execv(path, pointers.data()));
  });
}

Error Wait(Context& context, Arguments /*arguments*/) {
  context.Spend(kSystemCallCost);
  const pid_t child = waitpid(-1, nullptr, WNOHANG);
  return context.Give(Value::Bool(Succeeded(child) && child > 0));
}

Error Open(Context& context, Arguments arguments) {
  return WithPath(context, arguments[0], [&](const char* path) {
    return GiveResult(context, open(path, arguments[1].number(), 0666));
  });
}

Error Close(Context& context, Arguments arguments) {
  FlushOutput();
  return GiveResult(context, close(arguments[0].number()));
}

Error Read(Context& context, Arguments arguments) {
  ssize_t count = 0;
  return Receive(context, arguments[1], count, [&](void* to, std::size_t max_bytes) {
    return read(arguments[0].number(), to, max_bytes);
  });
}

Error Write(Context& context, Arguments arguments) {
  const Bytes bytes = context.heap.Text(arguments[1]);
  context.Spend(bytes.size());
  FlushOutput();
  return GiveResult(context, write(arguments[0].number(), bytes.data(), bytes.size()));
}

Error Seek(Context& context, Arguments arguments) {
  return GiveResult(context,
                    lseek(arguments[0].number(), arguments[1].number(), arguments[2].number()));
}

Error Duplicate(Context& context, Arguments arguments) {
  FlushOutput();
  return GiveResult(context, dup2(arguments[0].number(), arguments[1].number()));
}

Error FileControl(Context& context, Arguments arguments) {
  return Control(context, arguments[2], false, [&](auto argument) {
    return fcntl(arguments[0].number(), arguments[1].number(), argument);
  });
}

Error DeviceControl(Context& context, Arguments arguments) {
  return Control(context, arguments[2], true, [&](auto argument) {
    return ioctl(arguments[0].number(), arguments[1].low(), argument);
  });
}

Error Unlink(Context& context, Arguments arguments) {
  return WithPath(context, arguments[0], [&](const char* path) {
    return context.Give(Value::Bool(Succeeded(unlink(path))));
  });
}

Error ListDirectory(Context& context, Arguments arguments) {
  const auto path = CString(context, arguments[0]);
  if (!path) return Error::kOutOfRange;
  DIR* const folder = opendir(path->c_str());
  if (!Succeeded(folder == nullptr ? -1 : 0)) return context.Give(Value::Nil());
  std::vector<std::string> names;
  while (const dirent64* entry = readdir64(folder)) names.emplace_back(entry->d_name);
  closedir(folder);
  context.Spend(kSystemCallCost * names.size());
  std::erase_if(names, [](const std::string& name) { return name == "." || name == ".."; });
  std::sort(names.rbegin(), names.rend());

  Value& list = arguments[0] = Value::Nil();
  for (const std::string& name : names) {
    if (!context.Reserve(WordsForBytes(name.size()) + 2)) return Error::kOutOfMemory;
    Word* const text = context.heap.Take(WordsForBytes(name.size()));
    *text = Header(Layout::kBytes, name.size());
    name.copy(reinterpret_cast<char*>(text + 1), name.size());
    list = Value::Of(context.heap.Cons(context.heap.Refer(Kind::kString, text), list.word()));
  }
  return context.Give(list);
}

Error Mount(Context& context, Arguments arguments) {
  const bool has_data = arguments[4] != Value::Nil();
  if (!arguments[3].Is(Kind::kInt) || (has_data && !arguments[4].Is(Kind::kString))) {
    return Error::kWrongType;
  }
  const auto source = CString(context, arguments[0]);
  const auto target = CString(context, arguments[1]);
  const auto type = CString(context, arguments[2]);
  const auto data = has_data ? CString(context, arguments[4]) : "";
  if (!source || !target || !type || !data) return Error::kOutOfRange;
  return GiveResult(context, mount(source->c_str(), target->c_str(), type->c_str(),
                                   arguments[3].low(), has_data ? data->c_str() : nullptr));
}

Error Unmount(Context& context, Arguments arguments) {
  return WithPath(context, arguments[0],
                  [&](const char* path) { return GiveResult(context, umount(path)); });
}

Error ClearSets(Context& context, Arguments /*arguments*/) {
  readable = writable = {};
  return context.Give(Value::Nil());
}

Error AddToReadSet(Context& context, Arguments arguments) {
  return AddTo(readable, context, arguments[0]);
}
Error AddToWriteSet(Context& context, Arguments arguments) {
  return AddTo(writable, context, arguments[0]);
}
Error IsReadable(Context& context, Arguments arguments) {
  return IsIn(readable, context, arguments[0]);
}
Error IsWritable(Context& context, Arguments arguments) {
  return IsIn(writable, context, arguments[0]);
}

Error Select(Context& context, Arguments arguments) {
  timeval time{arguments[0].number(), arguments[1].number()};
  FlushOutput();
  const int count = select(FD_SETSIZE, &readable, &writable, nullptr, &time);
  if (count < 0) readable = writable = {};
  return GiveResult(context, count);
}

Error Socket(Context& context, Arguments arguments) {
  return GiveResult(context,
                    socket(arguments[0].number(), arguments[1].number(), arguments[2].number()));
}

Error SetOption(Context& context, Arguments arguments) {
  const Bytes value = context.heap.Text(arguments[3]);
  context.Spend(value.size());
  return GiveResult(context, setsockopt(arguments[0].number(), arguments[1].number(),
                                        arguments[2].number(), value.data(), value.size()));
}

Error Connect(Context& context, Arguments arguments) {
  return WithAddress(context, arguments[1], [&](const sockaddr* address, socklen_t size) {
    return connect(arguments[0].number(), address, size);
  });
}

Error Bind(Context& context, Arguments arguments) {
  return WithAddress(context, arguments[1], [&](const sockaddr* address, socklen_t size) {
    return bind(arguments[0].number(), address, size);
  });
}

Error Listen(Context& context, Arguments arguments) {
  return GiveResult(context, listen(arguments[0].number(), arguments[1].number()));
}

Error Accept(Context& context, Arguments arguments) {
  context.Spend(kSystemCallCost);
  Address peer;
  FlushOutput();
  const int socket = accept(arguments[0].number(), peer.get(), &peer.size);
  if (!Succeeded(socket)) return context.Give(Value::Nil());
  const Error error = GivePair(context, Value::Int(socket), peer.bytes());
  if (error != Error::kNone) close(socket);
  return error;
}

Error SendTo(Context& context, Arguments arguments) {
  const Bytes bytes = context.heap.Text(arguments[1]);
  context.Spend(bytes.size());
  return WithAddress(context, arguments[3], [&](const sockaddr* address, socklen_t size) {
    return sendto(arguments[0].number(), bytes.data(), bytes.size(), arguments[2].number(), address,
                  size);
  });
}

Error ReceiveFrom(Context& context, Arguments arguments) {
  Address peer;
  ssize_t count = 0;
  const Error error = Receive(context, arguments[1], count, [&](void* to, std::size_t max_bytes) {
    return recvfrom(arguments[0].number(), to, max_bytes, arguments[2].number(), peer.get(),
                    &peer.size);
  });
  if (error != Error::kNone) return error;
  if (count < 0) return context.Give(Value::Nil());
  context.sp = arguments;
  return GivePair(context, context.result, peer.bytes());
}

Error GetAttributes(Context& context, Arguments arguments) {
  context.Spend(kSystemCallCost);
  termios settings{};
  if (!Succeeded(tcgetattr(arguments[0].number(), &settings))) return context.Give(Value::Nil());
  return context.GiveCopy(BytesOf(&settings, sizeof(settings)));
}

Error SetAttributes(Context& context, Arguments arguments) {
  return WithTermios(context, arguments[2], [&](const termios& settings) {
    return GiveResult(context, tcsetattr(arguments[0].number(), arguments[1].number(), &settings));
  });
}

Error SendBreak(Context& context, Arguments arguments) {
  return GiveResult(context, tcsendbreak(arguments[0].number(), arguments[1].number()));
}

Error Drain(Context& context, Arguments arguments) {
  return GiveResult(context, tcdrain(arguments[0].number()));
}

Error Flush(Context& context, Arguments arguments) {
  return GiveResult(context, tcflush(arguments[0].number(), arguments[1].number()));
}

Error Flow(Context& context, Arguments arguments) {
  return GiveResult(context, tcflow(arguments[0].number(), arguments[1].number()));
}

Error InputSpeed(Context& context, Arguments arguments) {
  return WithTermios(context, arguments[0], [&](const termios& settings) {
    return GiveResult(context, cfgetispeed(&settings));
  });
}

Error OutputSpeed(Context& context, Arguments arguments) {
  return WithTermios(context, arguments[0], [&](const termios& settings) {
    return GiveResult(context, cfgetospeed(&settings));
  });
}

Error MakeRaw(Context& context, Arguments arguments) {
  return ChangeTermios(context, arguments[0], [](termios* settings) {
    cfmakeraw(settings);
    return 0;
  });
}

Error WithInputSpeed(Context& context, Arguments arguments) {
  return ChangeTermios(context, arguments[0], [&](termios* settings) {
    return cfsetispeed(settings, arguments[1].low());
  });
}

Error WithOutputSpeed(Context& context, Arguments arguments) {
  return ChangeTermios(context, arguments[0], [&](termios* settings) {
    return cfsetospeed(settings, arguments[1].low());
  });
}

}  // namespace hh::unix_calls
