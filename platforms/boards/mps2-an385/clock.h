// The AN385's clock is fixed.
#pragma once

#include <cstdint>

namespace hh::board {

inline constexpr std::uint32_t kMegahertz = 25;

}  // namespace hh::board
