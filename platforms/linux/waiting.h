// Time, and sleeping until a descriptor is ready.
#pragma once

#include <poll.h>

#include <cstdint>
#include <vector>

namespace hh::waiting {

std::uint32_t Microseconds();

// `events` is `POLLIN` or `POLLOUT`. A descriptor that is not ready is watched by the next `Doze`.
bool IsReady(int descriptor, short events);
// Sleeps for up to `microseconds`. Returns true if a watched descriptor ended the sleep, and then
// clears the set of watched descriptors.
bool Doze(std::uint32_t microseconds);
// Returns the watched descriptors and clears the set. An event loop with its own `poll` uses this
// instead of `Doze`.
std::vector<pollfd> TakeWatched();

}  // namespace hh::waiting
