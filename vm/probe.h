// A probe is a counting point that `hhc --probes` inserts for profiling and coverage. It is encoded
// as a sleep whose duration has the bit `kProbe` set, with the probe's number in the low bits.
// `kEntryProbe` is also set if the probe is at the entry of a function.
#pragma once

#include <cstdint>

namespace hh {

inline constexpr std::uint32_t kProbe = 1U << 30;
inline constexpr std::uint32_t kEntryProbe = 1U << 29;

}  // namespace hh
