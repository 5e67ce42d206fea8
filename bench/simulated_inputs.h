// Simulated inputs for the compressor example: its pressure and its button, as functions of a
// simulated clock.
#pragma once

#include "platforms/devices/devices.h"

namespace hh::bench {

inline constexpr std::uint32_t kMillion = 1000000;
inline constexpr auto kSimulatedInputs = JoinGroups(devices::kAnalog, devices::kGpio);

inline std::uint32_t now = 0;
// A checksum of the times at which the inputs were read.
inline std::uint32_t digest = 0;

}  // namespace hh::bench
