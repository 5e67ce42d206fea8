// A C++ program with an event loop of its own, in which the VM is one of the tasks. The other task
// prints a tick ten times a second, which goes on whether the program waits or computes.
#include <poll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <vector>

#include "platforms/configs/linked.h"
#include "platforms/linux/waiting.h"
#include "vm/machine.h"
#include "vm/stream.h"

namespace {

constexpr std::int32_t kFuelPerSlice = 10000;

class Console final : public hh::Host {
 public:
  bool Write(hh::Bytes bytes) override {
    return write(STDOUT_FILENO, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  }
  std::uint32_t Microseconds() override { return hh::waiting::Microseconds(); }
};

// An image must start on a word boundary.
std::array<hh::Word, 1 << 16> image;
std::array<hh::Value, 1 << 10> stack;
std::array<hh::Word, 1 << 16> heap;
std::array<hh::Stream, 8> table;

}  // namespace

int main(int argc, char** argv) {
  std::FILE* file = argc == 2 ? std::fopen(argv[1], "rb") : nullptr;
  if (file == nullptr) {
    std::fputs("usage: event_loop FILE.hlo\n", stderr);
    return 2;
  }
  const hh::Bytes bytes(reinterpret_cast<const std::uint8_t*>(image.data()),
                        std::fread(image.data(), 1, sizeof(image), file));
  std::fclose(file);

  Console console;
  hh::Machine machine(hh::kConfiguration, console, stack, heap);
  hh::Streams streams(table);
  const hh::Refusal refusal =
      machine.Attach(streams) ? machine.Load(bytes) : hh::Refusal::kTooLarge;
  if (refusal != hh::Refusal::kNone) {
    std::fprintf(stderr, "%s\n", hh::Explain(refusal).message.data());
    return 2;
  }

  const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
  const itimerspec period{{0, 100000000}, {0, 100000000}};
  timerfd_settime(timer, 0, &period, nullptr);

  // It is safe to run the VM before its sleep is over. The program then asks to sleep for the rest.
  hh::State state = hh::State::kPaused;
  while ((state = machine.Run(kFuelPerSlice)) == hh::State::kPaused) {
    std::vector<pollfd> watched = hh::waiting::TakeWatched();
    watched.push_back({timer, POLLIN, 0});
    poll(watched.data(), watched.size(),
         static_cast<int>((machine.sleep_microseconds() + 999) / 1000));
    if (std::uint64_t ticks = 0; read(timer, &ticks, sizeof(ticks)) > 0)
      std::fputs("tick\n", stderr);
  }
  if (state == hh::State::kFinished) return 0;
  std::fprintf(stderr, "%s\n", hh::Explain(machine.error()).message.data());
  return 1;
}
