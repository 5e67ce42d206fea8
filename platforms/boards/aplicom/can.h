#pragma once

#include <cstdint>

namespace hh::board {

// The interrupt of the secondary interrupt controller, to which the PCI slots are connected.
inline constexpr std::uint32_t kCanInterrupt = 31;

void OnCanInterrupt();

}  // namespace hh::board
