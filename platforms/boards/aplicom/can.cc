// Buses 0 and 1 are the first two Kvaser PCIcan cards on the Versatile's PCI bus. Each is an
// SJA1000 controller on a 16 MHz crystal, in its PeliCAN mode.
#include "platforms/boards/aplicom/can.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "platforms/bare_metal/board.h"
#include "platforms/bare_metal/ring.h"
#include "platforms/devices/drivers.h"

namespace hh {
namespace {

using board::Register;
using drivers::CanFrame;

constexpr std::uintptr_t kPciConfiguration = 0x42000000;
constexpr std::uintptr_t kPciPorts = 0x43000000;
constexpr std::uint32_t kKvaserId = 0x840610E8;
constexpr std::uintptr_t kEnableSecondaryInterrupts = 0x10003008;
constexpr std::uint32_t kPciInterrupts = 0xFU << 27;
constexpr int kMaxFramesInChip = 64 / 3;

enum SjaRegister : std::uint8_t {
  kMode,
  kCommand,
  kStatus,
  kInterrupts,
  kEnabledInterrupts,
  kTiming0 = 6,
  kTiming1,
  kOutputControl,
  kFrame = 16,
  kAcceptanceMask = 20,
  kClockDivider = 31,
};
enum Command : std::uint8_t { kSend = 1, kRelease = 4, kClearOverrun = 8 };
enum Status : std::uint8_t { kHasFrame = 1, kOverrun = 2, kCanSend = 4, kBusOff = 0x80 };
enum FrameBits : std::uint8_t { kIsRemote = 0x40, kIsExtended = 0x80 };

struct Bus {
  volatile std::uint8_t* chip;  // Null while it is closed.
  bool has_overrun;
  board::Ring<CanFrame, 64> input;
};

constinit std::array<Bus, 2> buses{};
constinit bool are_cards_reset = false;

// Assigns PCI I/O addresses to card `number`: 128 bytes for its bridge, and the next 128 for its
// CAN controller. Returns the controller's registers, or null if there is no such card.
volatile std::uint8_t* MapCard(std::uint32_t number) {
  const std::uint32_t ports = 0x1000 + 0x200 * number;
  for (std::uintptr_t slot = 11; slot < 32; ++slot) {
    const std::uintptr_t card = kPciConfiguration + (slot << 11);
    if (Register(card) != kKvaserId || number-- > 0) continue;
    for (std::uintptr_t i = 0; i < 3; ++i) Register(card + 0x10 + 4 * i) = ports + 0x80 * i;
    Register(card + 4) = 1;                               // Enable its I/O space.
    Register(kPciPorts + ports + 0x60) = 0x80808080;      // Do not wait for a ready signal.
    board::Modify(kPciPorts + ports + 0x38, 0, 1 << 13);  // Forward interrupts.
    return reinterpret_cast<volatile std::uint8_t*>(&Register(kPciPorts + ports + 0x80));
  }
  return nullptr;
}

// Takes a controller off the bus, empties its receive FIFO and disables its interrupts.
void ResetController(volatile std::uint8_t* chip) {
  chip[kMode] = 1;  // Reset.
  chip[kClockDivider] = 0xC7;
  chip[kEnabledInterrupts] = 0;
  for (int i = 0; i < kMaxFramesInChip && (chip[kStatus] & kHasFrame) != 0; ++i) {
    chip[kCommand] = kRelease;
  }
  chip[kCommand] = kClearOverrun;
}

// A restart after a fault does not reset the cards. They share one interrupt line, so a card left
// running could keep that asserted.
void ResetAllCards() {
  for (std::uint32_t number = 0; volatile std::uint8_t* chip = MapCard(number); ++number) {
    ResetController(chip);
  }
}

Error Open(Context& /*context*/, Stream& stream, Arguments arguments) {
  const std::uint32_t number = arguments[0].low();
  const std::uint32_t rate = arguments[1].low();
  if (!arguments[0].Is(Kind::kInt) || number >= buses.size()) return Error::kNotFound;
  const std::uint32_t quanta = rate == 1000000 ? 8 : 16;
  if (rate < 10000 || rate > 1000000 || 8000000 % (rate * quanta) != 0) return Error::kOutOfRange;
  Bus& bus = *stream.Begin(&buses[number]);
  if (bus.chip != nullptr) return Error::kBusy;
  if (!std::exchange(are_cards_reset, true)) ResetAllCards();
  volatile std::uint8_t* const chip = MapCard(number);
  if (chip == nullptr) return Error::kNotFound;

  ResetController(chip);
  chip[kTiming0] = 8000000 / (rate * quanta) - 1;
  chip[kTiming1] = 0x10 | (quanta - 4);  // Sampled two quanta before the bit ends.
  chip[kOutputControl] = 0xDA;
  for (int i = 0; i < 4; ++i) chip[kAcceptanceMask + i] = 0xFF;
  chip[kMode] = 0;
  board::EnableInterrupt(board::kCanInterrupt, false);
  bus.chip = chip;
  bus.has_overrun = false;
  bus.input.Clear();
  chip[kEnabledInterrupts] = 1;  // Interrupt when a frame is received.
  Register(kEnableSecondaryInterrupts) = kPciInterrupts;
  board::EnableInterrupt(board::kCanInterrupt, true);
  return Error::kNone;
}

// Reads one frame from the controller. The identifier is left-aligned in two bytes, or in four for
// an extended frame.
CanFrame TakeFrame(volatile std::uint8_t* chip) {
  volatile std::uint8_t* at = chip + kFrame;
  const std::uint8_t bits = *at++;
  const bool is_extended = (bits & kIsExtended) != 0;
  CanFrame frame{0, std::min<std::uint8_t>(bits & 15, 8), {}};
  for (int i = is_extended ? 4 : 2; i > 0; --i) frame.id = frame.id << 8 | *at++;
  frame.id = is_extended ? frame.id >> 3 | CanFrame::kExtended : frame.id >> 5;
  if ((bits & kIsRemote) != 0) frame.id |= CanFrame::kRemote;
  for (int i = 0; i < frame.size && (bits & kIsRemote) == 0; ++i) frame.data[i] = *at++;
  chip[kCommand] = kRelease;
  return frame;
}

Error Read(Context& /*context*/, Stream& stream, std::span<std::uint8_t>& room) {
  if (room.size() < sizeof(CanFrame)) return Error::kOutOfRange;
  Bus& bus = *stream.As<Bus*>();
  board::EnableInterrupt(board::kCanInterrupt, false);
  Error error = bus.input.empty() ? Error::kNotReady : Error::kNone;
  if (std::exchange(bus.has_overrun, false)) {
    error = Error::kOverrun;
    bus.input.Clear();  // It is not known where frames were lost, so drop all buffered input.
  }
  if (error == Error::kNone) {
    const CanFrame frame = bus.input.Take();
    std::memcpy(room.data(), &frame, sizeof(frame));
    room = room.subspan(sizeof(frame));
  }
  board::EnableInterrupt(board::kCanInterrupt, true);
  return error;
}

Error Write(Context& /*context*/, Stream& stream, Bytes& bytes) {
  CanFrame frame{};
  if (bytes.size() != sizeof(frame)) return Error::kOutOfRange;
  std::memcpy(&frame, bytes.data(), sizeof(frame));
  const bool is_extended = (frame.id & CanFrame::kExtended) != 0;
  const int id_bits = is_extended ? 29 : 11;
  const std::uint32_t id = frame.id & ~(CanFrame::kExtended | CanFrame::kRemote);
  if (frame.size > frame.data.size() || id >> id_bits != 0) return Error::kOutOfRange;
  volatile std::uint8_t* const chip = stream.As<Bus*>()->chip;
  if ((chip[kStatus] & kBusOff) != 0) {
    chip[kMode] = 0;  // Leave reset mode. The controller rejoins once the bus has been idle.
    return Error::kNoAnswer;
  }
  if ((chip[kStatus] & kCanSend) == 0) return Error::kNotReady;

  volatile std::uint8_t* at = chip + kFrame;
  *at++ = frame.size | (is_extended ? kIsExtended : 0) |
          ((frame.id & CanFrame::kRemote) != 0 ? kIsRemote : 0);
  for (int i = 0; i < (is_extended ? 4 : 2); ++i) *at++ = id << (32 - id_bits) >> (24 - 8 * i);
  for (int i = 0; i < frame.size; ++i) *at++ = frame.data[i];
  chip[kCommand] = kSend;
  bytes = {};
  return Error::kNone;
}

bool IsReady(Stream& stream, Direction direction) {
  const Bus& bus = *stream.As<Bus*>();
  if (direction == Direction::kRead) return !bus.input.empty() || bus.has_overrun;
  board::has_woken = true;
  return (bus.chip[kStatus] & (kCanSend | kBusOff)) != 0;
}

// The controller stays on the bus, so a frame already written is still transmitted.
void Close(Stream& stream) {
  Bus& bus = *stream.As<Bus*>();
  bus.chip[kEnabledInterrupts] = 0;
  bus.chip = nullptr;
}

}  // namespace

void board::OnCanInterrupt() {
  for (Bus& bus : buses) {
    while (bus.chip != nullptr && (bus.chip[kStatus] & kHasFrame) != 0) {
      bus.has_overrun |= bus.input.full() || (bus.chip[kStatus] & kOverrun) != 0;
      bus.chip[kCommand] = kClearOverrun;
      const CanFrame frame = TakeFrame(bus.chip);
      if (!bus.input.full()) bus.input.Add(frame);
      has_woken = true;
    }
  }
}

constinit const StreamKind drivers::kCan{Open, Read, Write, nullptr, IsReady, Close};

}  // namespace hh
