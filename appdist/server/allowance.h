// How much one unit may send, so that it cannot crowd out the others or fill the disk.
#pragma once

#include <cstdint>
#include <optional>

namespace hh::server {

inline constexpr std::int64_t kDefaultQuotaMib = 16;

// It refills steadily, so a unit that has used it up is slowed and never stopped.
struct Allowance {
  std::int64_t amount;
  std::int64_t seconds;  // That it takes to refill.

  // Takes and returns the time at which it will be whole again, in microseconds since 1970. Returns
  // nothing if less than `cost` is left.
  std::optional<std::int64_t> Spend(std::int64_t cost, std::int64_t whole_at) const;
};

inline constexpr Allowance kMessages{.amount = 5000, .seconds = 10};

constexpr Allowance MeasurementBytes(std::int64_t mib_a_day) {
  return {.amount = mib_a_day << 20, .seconds = 86400};
}

}  // namespace hh::server
