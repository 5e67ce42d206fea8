// Shared by the two benchmark firmwares. They run on the MPS2 under QEMU with `-icount shift=0`,
// where one tick of the timer is 40 instructions.
#pragma once

#include "platforms/bare_metal/board.h"
#include "vm/image_header.h"

namespace hh::bench {

inline constexpr std::uintptr_t kTimerControl = 0x40000000;
inline constexpr std::uintptr_t kTimerValue = 0x40000004;
inline constexpr std::uintptr_t kTimerReload = 0x40000008;

inline void StartTicks() {
  board::Register(kTimerReload) = ~0U;
  board::Register(kTimerValue) = ~0U;
  board::Register(kTimerControl) = 1;
}

inline std::uint32_t Ticks() { return ~board::Register(kTimerValue); }

// The image that QEMU has loaded into memory at a fixed address.
inline Bytes LoadedImage() {
  const auto* image = reinterpret_cast<const std::uint8_t*>(0x100000);
  return {image, ReadImageLength(image)};
}

inline void SendNumber(std::uint32_t number) {
  port::Send({reinterpret_cast<const std::uint8_t*>(&number), sizeof(number)});
}

}  // namespace hh::bench
