// Benchmark firmware like meter.cc, for a program that spends most of its time waiting. The clock
// and the inputs are simulated, so nearly all counted instructions are the program's own. It runs
// the image for one simulated hour, and then searches for the smallest stack and heap that it runs
// in.
//
// It sends a zero byte, a byte that is 1 on success, and four 32-bit numbers: the ticks, the stack
// size, the heap size, and a digest of the times at which the inputs were read.
#include "bench/meter.h"
#include "bench/simulated_inputs.h"
#include "platforms/configs/linked.h"
#include "vm/machine.h"

namespace hh {
namespace {

using namespace bench;

constexpr std::size_t kMaxSlots = 1024;  // Slots of stack, and twice as many words of heap.

struct VirtualTime final : Host {
  bool Write(Bytes /*bytes*/) override { return false; }
  std::uint32_t Microseconds() override { return now; }
};

bool RunsFor(std::uint32_t seconds, std::size_t stack_slots, std::size_t heap_slots) {
  auto* const memory = reinterpret_cast<Value*>(port::Arena().data());
  VirtualTime host;
  Machine machine(kConfiguration, host, {memory, stack_slots},
                  {reinterpret_cast<Word*>(memory + stack_slots), 2 * heap_slots});
  std::array<Stream, 1> table{};
  Streams streams(table);
  if (!machine.Attach(streams) || machine.Load(LoadedImage()) != Refusal::kNone) return false;
  for (now = digest = 0; now < seconds * kMillion; now += machine.sleep_microseconds()) {
    if (machine.Run(1000) != State::kPaused) return false;
  }
  return true;
}

std::uint32_t FindMinimumBytes(auto suffices) {
  std::size_t too_few = 0;
  std::size_t enough = kMaxSlots;
  while (enough - too_few > 1) {
    const std::size_t probe = (too_few + enough) / 2;
    if (suffices(probe)) {
      enough = probe;
    } else {
      too_few = probe;
    }
  }
  return enough * sizeof(Value);
}

}  // namespace

int firmware::Main() {
  StartTicks();
  const std::uint32_t start = Ticks();
  const bool is_complete = RunsFor(3600, kMaxSlots, kMaxSlots);
  const std::uint32_t ticks = Ticks() - start;
  const std::uint32_t inputs = digest;
  port::Send({{0, is_complete ? std::uint8_t{1} : std::uint8_t{0}}});
  SendNumber(ticks);
  SendNumber(FindMinimumBytes([](std::size_t slots) { return RunsFor(630, slots, kMaxSlots); }));
  SendNumber(FindMinimumBytes([](std::size_t slots) { return RunsFor(630, kMaxSlots, slots); }));
  SendNumber(inputs);
  return 0;
}

void firmware::OnFault(std::uint32_t /*cause*/, std::uint32_t /*pc*/,
                       std::uint32_t /*return_address*/) {}

}  // namespace hh
