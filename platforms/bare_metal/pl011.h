// The ARM PrimeCell UART, which the Stellaris parts have too.
#pragma once

#include <cstdint>

#include "platforms/bare_metal/board.h"

namespace hh::board {

template <std::uintptr_t kBase>
class Pl011 {
 public:
  static void Start(std::uint32_t clock_hertz, std::uint32_t baud = kBaud) {
    const std::uint32_t sixty_fourths = (4 * clock_hertz + baud / 2) / baud;
    AwaitBits(kFlags, kBusy, 0);  // Let earlier output finish at the old baud rate.
    Register(kControl) = 0;
    Register(kIntegerDivisor) = sixty_fourths / 64;
    Register(kFractionalDivisor) = sixty_fourths % 64;
    Register(kLineControl) = kEightBitsWithFifos;  // This write latches the divisor.
    Register(kControl) = kEnableBothWays;
  }

  static std::uint8_t Receive() {
    AwaitBits(kFlags, kReceiveEmpty, 0);
    return Register(kData);
  }

  static void Send(Bytes bytes) {
    for (const std::uint8_t byte : bytes) {
      AwaitBits(kFlags, kTransmitFull, 0);
      Register(kData) = byte;
    }
    AwaitBits(kFlags, kBusy, 0);
  }

  // The interface that `UartStream` needs.
  static void Listen() { Register(kInterruptMask) = kReceivedOrTimedOut; }
  static void Acknowledge() {}
  static bool HasByte() { return (Register(kFlags) & kReceiveEmpty) == 0; }
  static std::uint32_t Take() { return Register(kData) & (kOverrun | 0xFF); }
  static bool CanSend() { return (Register(kFlags) & kTransmitFull) == 0; }
  static void Put(std::uint8_t byte) { Register(kData) = byte; }

 private:
  static constexpr std::uintptr_t kData = kBase;
  static constexpr std::uintptr_t kFlags = kBase + 0x18;
  static constexpr std::uintptr_t kIntegerDivisor = kBase + 0x24;
  static constexpr std::uintptr_t kFractionalDivisor = kBase + 0x28;
  static constexpr std::uintptr_t kLineControl = kBase + 0x2C;
  static constexpr std::uintptr_t kControl = kBase + 0x30;
  static constexpr std::uintptr_t kInterruptMask = kBase + 0x38;

  static constexpr std::uint32_t kOverrun = 1 << 11;
  static constexpr std::uint32_t kReceivedOrTimedOut = 1 << 4 | 1 << 6;
  static constexpr std::uint32_t kBusy = 1 << 3;
  static constexpr std::uint32_t kReceiveEmpty = 1 << 4;
  static constexpr std::uint32_t kTransmitFull = 1 << 5;
  static constexpr std::uint32_t kEightBitsWithFifos = 0x70;
  static constexpr std::uint32_t kEnableBothWays = 0x301;
};

}  // namespace hh::board
