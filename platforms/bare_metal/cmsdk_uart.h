// The UART of ARM's Cortex-M System Design Kit.
#pragma once

#include "platforms/bare_metal/board.h"

namespace hh::board {

template <std::uintptr_t kBase, std::uint32_t kMegahertz>
class CmsdkUart {
 public:
  static void Start(std::uint32_t baud) {
    // Let earlier output finish at the old baud rate. No flag shows when the last byte has left the
    // shift register, so wait for the time of its ten bits.
    AwaitBits(kState, kTransmitFull, 0);
    Spin(10 * Register(kDivisor));
    Register(kDivisor) = kMegahertz * 1000000 / baud;
    Register(kControl) = kEnableBothWays;
  }

  static std::uint8_t Receive() {
    AwaitBits(kState, kReceiveFull, kReceiveFull);
    return Register(kData);
  }

  static void Send(Bytes bytes) {
    for (const std::uint8_t byte : bytes) {
      Put(byte);
      AwaitBits(kState, kTransmitFull, 0);
    }
  }

  // The interface that `UartStream` needs.
  static void Listen() { Register(kControl) = kEnableBothWays | kInterruptOnReceived; }
  static void Acknowledge() { Register(kClearInterrupt) = kReceiveFull; }
  static bool HasByte() { return (Register(kState) & kReceiveFull) != 0; }
  static std::uint32_t Take() {
    const std::uint32_t lost = Register(kState) & kOverrun;
    Register(kState) = lost;
    return lost << 8 | (Register(kData) & 0xFF);
  }
  static bool CanSend() { return (Register(kState) & kTransmitFull) == 0; }
  static void Put(std::uint8_t byte) { Register(kData) = byte; }

 private:
  static constexpr std::uintptr_t kData = kBase;
  static constexpr std::uintptr_t kState = kBase + 0x04;
  static constexpr std::uintptr_t kControl = kBase + 0x08;
  static constexpr std::uintptr_t kClearInterrupt = kBase + 0x0C;
  static constexpr std::uintptr_t kDivisor = kBase + 0x10;

  static constexpr std::uint32_t kTransmitFull = 1 << 0;
  static constexpr std::uint32_t kReceiveFull = 1 << 1;
  static constexpr std::uint32_t kOverrun = 1 << 3;
  static constexpr std::uint32_t kEnableBothWays = 3;
  static constexpr std::uint32_t kInterruptOnReceived = 1 << 3;
};

}  // namespace hh::board
