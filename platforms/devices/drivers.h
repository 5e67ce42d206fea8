// The drivers that a board implements, one for each entry in the `devices` of its `hh_board`. The
// watchdog's functions are in platforms/port/port.h.
#pragma once

#include <array>
#include <cstdint>

#include "vm/stream.h"

namespace hh::drivers {

inline constexpr std::int32_t kNoSuchDevice = -1;

// stdlib/io/device.hl passes these as numbers, so do not reorder them.
enum class PinAction : std::uint8_t { kRead, kLow, kHigh, kFloat, kPullUp, kPullDown };

// `Pin`, `SetLed` and `Analog` return `kNoSuchDevice` if the board has no such pin, LED or channel.
//
// `Pin` carries out `action`, and returns the pin's level, 0 or 1.
std::int32_t Pin(std::uint32_t pin, PinAction action);
std::int32_t SetLed(std::uint32_t led, bool is_lit);
// Returns a reading scaled to the range 0 to 4095, whatever the ADC's resolution.
std::int32_t Analog(std::uint32_t channel);

// `open` gets a port and a baud rate as its arguments.
extern const StreamKind kUart;
// `open` gets a bus and a 7-bit address. Each read and each write is one transaction.
extern const StreamKind kI2c;
// `open` gets a bus, the maximum clock in hertz, and an SPI mode from 0 to 3.
extern const StreamKind kSpi;
// `open` gets a bus and a bit rate. Each read and each write transfers one `CanFrame`.
extern const StreamKind kCan;

// The same layout as `struct can_frame` in Linux's SocketCAN.
struct CanFrame {
  static constexpr std::uint32_t kExtended = 1U << 31;
  static constexpr std::uint32_t kRemote = 1U << 30;

  std::uint32_t id;
  std::uint8_t size;
  alignas(8) std::array<std::uint8_t, 8> data;
};

}  // namespace hh::drivers
