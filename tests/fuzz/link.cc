// Fuzzes the board's end of the link and the agent. The input is a series of chunks, each after two
// bytes: its length and a message type. A chunk of type 0 is sent as raw bytes. Any other is sent
// as the body of a valid frame.
#include <csetjmp>
#include <vector>

#include "platforms/agent/agent.h"
#include "platforms/port/port.h"
#include "vm/builtins/core.h"

namespace hh {
namespace {

constexpr auto kTable = MakeBuiltinTable<builtins::kCore>();
constexpr Version kAnyVersion{3, 0, 0};
constexpr Configuration kFuzzed{kAnyVersion, 0, kTable};

Bytes unread;
std::jmp_buf hang_up;
std::uint32_t now = 0;

}  // namespace

std::uint8_t port::Receive() {
  if (unread.empty()) std::longjmp(hang_up, 1);
  const std::uint8_t byte = unread.front();
  unread = unread.subspan(1);
  return byte;
}
void port::Send(Bytes bytes) { now += Crc32(bytes) % 2; }
std::uint32_t port::Microseconds() { return now += 20000; }
bool port::Doze(std::uint32_t /*microseconds*/) { return false; }

}  // namespace hh

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hh::agent;
  std::vector<std::uint8_t> wire;
  std::uint16_t sequence = 0;
  for (hh::Bytes input(data, size); input.size() >= 2;) {
    const hh::Bytes piece =
        input.subspan(2, std::min<std::size_t>(input[0] % 115, input.size() - 2));
    std::array<std::uint8_t, kFrameCapacity> buffer{};
    std::copy(piece.begin(), piece.end(), buffer.begin() + kBodyOffset);
    sequence = input[1] == 1 ? 0 : sequence + (input[0] < 230 ? 1 : 0);
    const hh::Bytes sent =
        input[1] == 0 ? piece : EncodeFrame(buffer, input[1], 7, sequence, piece.size());
    wire.insert(wire.end(), sent.begin(), sent.end());
    input = input.subspan(2 + piece.size());
  }
  hh::unread = wire;
  std::vector<std::uint8_t> memory(2048);
  Agent agent(hh::kFuzzed, memory, {}, 64);
  if (setjmp(hh::hang_up) == 0) agent.Serve();
  return 0;
}
