// The ARM SP805 watchdog, which the MPS2 and the Stellaris parts have. It raises an interrupt after
// one period without being fed, and resets the chip after a second period.
#pragma once

#include <cstdint>

#include "platforms/bare_metal/board.h"

namespace hh::board {

template <std::uintptr_t kBase>
class Sp805 {
 public:
  static void Start(std::uint32_t cycles) {
    Register(kLoad) = cycles;
    Register(kControl) = kInterruptAndReset;
  }
  static void Feed() { Register(kClearInterrupt) = 1; }

 private:
  static constexpr std::uintptr_t kLoad = kBase;
  static constexpr std::uintptr_t kControl = kBase + 0x08;
  static constexpr std::uintptr_t kClearInterrupt = kBase + 0x0C;
  static constexpr std::uint32_t kInterruptAndReset = 3;
};

}  // namespace hh::board
