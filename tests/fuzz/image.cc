// Fuzzes the verifier and the interpreter. The input gets a valid header, and must then either be
// refused or run without leaving the VM's memory. The image, stack, heap and stream table are
// separate allocations of exact size, so that AddressSanitizer catches any overrun.
#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "platforms/devices/devices.h"
#include "platforms/guests/guests.h"
#include "vm/builtins/core.h"
#include "vm/builtins/crypto.h"
#include "vm/builtins/streams.h"
#include "vm/machine.h"
#include "vm/stream.h"

namespace {

using namespace hh;
using image_header::kLetterAt;
using image_header::kMagic;

// The builtins are in the same order as on mps2-an385, for which the seed corpus is compiled.
constexpr auto kDeclared =
    JoinGroups(builtins::kCore, builtins::kCrypto, builtins::kStreams, devices::kLed,
               devices::kUart, devices::kWatchdog, guests::kGroup);
constexpr auto kTable = MakeBuiltinTable<kDeclared>();
constexpr Version kAnyVersion{3, 0, 0};
constexpr Configuration kFuzzed{kAnyVersion, 0, kTable};

struct Sink final : Host {
  bool Write(Bytes bytes) override {
    sum = Crc32(bytes, sum);
    return (written += bytes.size()) < 4096;
  }
  std::uint32_t Microseconds() override { return sum; }

  std::uint32_t sum = 0;
  std::size_t written = 0;
};

// Gives the image a valid header. A guest's image is embedded as a string in its host's image, so
// any such inner headers are repaired first.
void Repair(std::span<std::uint8_t> image) {
  for (std::size_t at = image.size() - kHeaderSize; at > 0; --at) {
    const std::size_t length = ReadImageLength(&image[at]);
    if (std::equal(kMagic.begin(), kMagic.end(), &image[at]) && length >= kHeaderSize &&
        length <= image.size() - at) {
      WriteHeader(image.subspan(at, length), {kAnyVersion, 1, 0});
    }
  }
  WriteHeader(image, {kAnyVersion, 1, 0});
}

}  // namespace

std::int32_t drivers::SetLed(std::uint32_t led, bool /*is_lit*/) {
  return led == 0 ? 0 : kNoSuchDevice;
}
void* drivers::TakeGuestMemory(std::size_t bytes) {
  return bytes < 65536 ? std::malloc(bytes) : nullptr;
}
void drivers::ReturnGuestMemory(void* memory) { std::free(memory); }

// A fake UART that fills every read buffer and reads every byte written, so that the sanitizers
// check both.
const StreamKind drivers::kUart{
    .open = [](Context&, Stream&, Arguments) { return Error::kNone; },
    .read =
        [](Context&, Stream&, std::span<std::uint8_t>& room) {
          std::fill(room.begin(), room.end(), 'u');
          room = room.last(0);
          return Error::kNone;
        },
    .write =
        [](Context& context, Stream&, Bytes& bytes) {
          return context.host->Write(std::exchange(bytes, bytes.last(0))) ? Error::kNone
                                                                          : Error::kOutputFailed;
        }};

// The VM ignores the compiler's letter, so its two bytes choose the sizes of the stack and the
// heap.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < kHeaderSize) return 0;
  std::vector<std::uint8_t> image(data, data + size);
  std::vector<Value> stack(200 - data[kLetterAt] % 192);
  std::vector<Word> heap(1100 - std::size_t{4} * data[kLetterAt + 1]);
  std::vector<Stream> table(2);
  Repair(image);

  Sink sink;
  Machine machine(kFuzzed, sink, stack, heap, 256);
  Streams streams(table);
  if ((data[kLetterAt + 1] % 8 != 7 && !machine.Attach(streams)) ||
      machine.Load(image) != Refusal::kNone)
    return 0;
  State state = State::kPaused;
  for (int slice = 0; slice < 30 && (state = machine.Run(100)) == State::kPaused; ++slice) {
    if (slice % 4 == 1) machine.CollectWhileIdle();
  }
  std::array<std::uint32_t, 16> offsets{};
  machine.Backtrace(offsets);
  if (state == State::kFailed) machine.PrintOperands(sink);
  return 0;
}
