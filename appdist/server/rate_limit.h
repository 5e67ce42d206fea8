// Limits on how much one unit may send, so that it cannot starve the others or fill the disk.
#pragma once

#include <cstdint>
#include <optional>

namespace hh::server {

inline constexpr std::int64_t kDefaultQuotaMib = 16;

// A token bucket that holds `amount` tokens. It refills steadily, so a unit that has emptied it is
// slowed down but never locked out.
struct RateLimit {
  std::int64_t amount;
  std::int64_t seconds;  // The time that an empty bucket takes to refill.

  // Takes `cost` tokens. A bucket's state is the time at which it will be full again, in
  // microseconds since 1970. Returns the new state, or nothing if too few tokens are left.
  std::optional<std::int64_t> Consume(std::int64_t cost, std::int64_t full_at) const;
};

inline constexpr RateLimit kMessageRate{.amount = 5000, .seconds = 10};

constexpr RateLimit MeasurementQuota(std::int64_t mib_a_day) {
  return {.amount = mib_a_day << 20, .seconds = 86400};
}

}  // namespace hh::server
