#include "appdist/server/allowance.h"

#include <chrono>

namespace hh::server {

std::optional<std::int64_t> Allowance::Spend(std::int64_t cost, std::int64_t whole_at) const {
  using std::chrono::microseconds;
  const std::int64_t now = std::chrono::system_clock::now().time_since_epoch() / microseconds(1);
  const std::int64_t period = std::chrono::seconds(seconds) / microseconds(1);
  // `full_at` can be more than one period ahead only if the system clock was set back.
  if (whole_at < now || whole_at > now + period) whole_at = now;
  whole_at += cost * period / amount;
  return whole_at <= now + period ? std::optional(whole_at) : std::nullopt;
}

}  // namespace hh::server
