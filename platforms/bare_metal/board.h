// The functions that each bare-metal board implements, in addition to `port::Receive`, `port::Send`
// and `port::Microseconds`, and helpers for accessing registers. docs/porting.md is the guide.
#pragma once

#include <cstdint>

#include "platforms/port/port.h"

namespace hh::board {

inline constexpr std::uint32_t kBaud = 115200;

// Sets up clocks, pins, the timer and the UART, from their state at reset.
void Start();
// Stops the core until the next interrupt. It must return within a millisecond.
void SleepCore();
// Enables or disables one interrupt. It is also a memory barrier.
void EnableInterrupt(std::uint32_t number, bool is_enabled);

// A driver sets this when a stream may have become ready. It ends the program's sleep.
inline volatile bool has_woken = false;

inline volatile std::uint32_t& Register(std::uintptr_t address) {
  return *reinterpret_cast<volatile std::uint32_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// Read-modify-write: clears the bits in `clear`, then sets those in `set`.
[[gnu::noinline]] inline void Modify(std::uintptr_t address, std::uint32_t clear,
                                     std::uint32_t set) {
  Register(address) = (Register(address) & ~clear) | set;
}

// Busy-waits for at least `turns` processor cycles.
inline void Spin(std::uint32_t turns) {
  while (turns-- > 0) asm volatile("");
}

// Busy-waits until the masked bits of a register equal `wanted`. It does not sleep, because a debug
// probe may be unable to attach to a sleeping core.
inline void AwaitBits(std::uintptr_t address, std::uint32_t mask, std::uint32_t wanted) {
  while ((Register(address) & mask) != wanted) Spin(16);
}

// Like `AwaitBits`, for a device that may never respond. Returns false on a timeout, which is about
// 30 ms at 50 MHz and longer on a slower clock.
inline bool TryAwaitBits(std::uintptr_t address, std::uint32_t mask, std::uint32_t wanted) {
  for (std::uint32_t tries = 1 << 18; tries > 0; --tries) {
    if ((Register(address) & mask) == wanted) return true;
  }
  return false;
}

}  // namespace hh::board

// The handler for all interrupts except the system timer's. A board that enables any must define
// it.
extern "C" void Interrupt();
