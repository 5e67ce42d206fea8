#include "appdist/server/rate_limit.h"

#include <chrono>

namespace hh::server {

std::optional<std::int64_t> RateLimit::Consume(std::int64_t cost, std::int64_t full_at) const {
  using std::chrono::microseconds;
  const std::int64_t now = std::chrono::system_clock::now().time_since_epoch() / microseconds(1);
  const std::int64_t period = std::chrono::seconds(seconds) / microseconds(1);
  // `full_at` can be more than one period ahead only if the system clock was set back.
  if (full_at < now || full_at > now + period) full_at = now;
  full_at += cost * period / amount;
  return full_at <= now + period ? std::optional(full_at) : std::nullopt;
}

}  // namespace hh::server
