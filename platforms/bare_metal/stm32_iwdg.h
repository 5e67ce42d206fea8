// The independent watchdog (IWDG) of the STM32F1 and STM32F4. Its RC oscillator is imprecise, so
// the period is computed for the highest frequency that the data sheet allows. The watchdog may
// therefore expire late, but never early.
#pragma once

#include <algorithm>
#include <cstdint>

#include "platforms/bare_metal/board.h"

namespace hh::board {

template <std::uint32_t kMostKilohertz>
class Stm32Watchdog {
 public:
  static void Start(std::uint32_t milliseconds) {
    const std::uint32_t counted = std::min(milliseconds, kLongestMilliseconds);
    const std::uint32_t cycles = counted * kMostKilohertz;
    std::uint32_t prescaler = 0;
    while (cycles > kLargestReload * (4 << prescaler)) ++prescaler;
    surplus = milliseconds - counted;
    Register(kKey) = 0xCCCC;  // Start.
    FeedUntilUpdated();
    grace = 0;                // Stop the timer's reloads, which would lock the registers again.
    Register(kKey) = 0x5555;  // Unlock.
    Register(kPrescaler) = prescaler;
    Register(kReload) = (cycles - 1) / (4 << prescaler) + 1;
    FeedUntilUpdated();
  }

  static void Feed() {
    grace = surplus;
    Reload();
  }

  // Extends a period that is too long for the hardware counter. After each feed, the system timer
  // keeps reloading the watchdog for the extra milliseconds.
  static void OnMillisecond() {
    if (grace == 0) return;
    grace = grace - 1;
    Reload();
  }

 private:
  static void Reload() { Register(kKey) = 0xAAAA; }

  // A new setting takes some cycles of the slow clock to apply. The old period may expire in that
  // time, so keep reloading until the status register shows that the update is done.
  static void FeedUntilUpdated() {
    for (int tries = 1 << 16; tries > 0 && (Register(kStatus) & 3) != 0; --tries) Reload();
    Feed();
  }

  static inline std::uint32_t surplus = 0;
  static inline volatile std::uint32_t grace = 0;

  static constexpr std::uint32_t kLargestReload = 0xFFF;
  static constexpr std::uint32_t kLongestMilliseconds = kLargestReload * 256 / kMostKilohertz;
  static constexpr std::uintptr_t kKey = 0x40003000;
  static constexpr std::uintptr_t kPrescaler = kKey + 4;
  static constexpr std::uintptr_t kReload = kKey + 8;
  static constexpr std::uintptr_t kStatus = kKey + 12;
};

}  // namespace hh::board
