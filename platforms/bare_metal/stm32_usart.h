// The USART of the STM32F1 and STM32F4.
#pragma once

#include <cstdint>

#include "platforms/bare_metal/board.h"

namespace hh::board {

template <std::uintptr_t kBase>
class Stm32Usart {
 public:
  static void Start(std::uint32_t clock_hertz, std::uint32_t baud = kBaud) {
    // Let earlier output finish at the old baud rate.
    AwaitBits(kStatus, kTransmitComplete, kTransmitComplete);
    Register(kBaudRate) = (clock_hertz + baud / 2) / baud;
    Register(kControl) = kEnableBothWays;
  }

  // Reading the status and then the data also clears an overrun.
  static std::uint8_t Receive() {
    AwaitBits(kStatus, kReceived, kReceived);
    return Register(kData);
  }

  static void Send(Bytes bytes) {
    for (const std::uint8_t byte : bytes) {
      AwaitBits(kStatus, kTransmitEmpty, kTransmitEmpty);
      Register(kData) = byte;
    }
    AwaitBits(kStatus, kTransmitComplete, kTransmitComplete);
  }

  // The interface that `UartStream` needs.
  static void Listen() { Register(kControl) = kEnableBothWays | kInterruptOnReceived; }
  static void Acknowledge() {}
  static bool HasByte() { return (Register(kStatus) & (kReceived | kOverrun)) != 0; }
  static std::uint32_t Take() {
    const std::uint32_t lost = Register(kStatus) & kOverrun;
    return lost << 8 | (Register(kData) & 0xFF);
  }
  static bool CanSend() { return (Register(kStatus) & kTransmitEmpty) != 0; }
  static void Put(std::uint8_t byte) { Register(kData) = byte; }

 private:
  static constexpr std::uintptr_t kStatus = kBase;
  static constexpr std::uintptr_t kData = kBase + 0x04;
  static constexpr std::uintptr_t kBaudRate = kBase + 0x08;
  static constexpr std::uintptr_t kControl = kBase + 0x0C;

  static constexpr std::uint32_t kInterruptOnReceived = 1 << 5;
  static constexpr std::uint32_t kOverrun = 1 << 3;
  static constexpr std::uint32_t kReceived = 1 << 5;
  static constexpr std::uint32_t kTransmitComplete = 1 << 6;
  static constexpr std::uint32_t kTransmitEmpty = 1 << 7;
  static constexpr std::uint32_t kEnableBothWays = 1 << 13 | 1 << 3 | 1 << 2;  // UE, TE, RE
};

}  // namespace hh::board
