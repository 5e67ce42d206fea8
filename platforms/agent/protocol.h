// The base link, as docs/link.md specifies it. It is permanent: numbers are never reused, and a
// message may only gain fields at its end.
#pragma once

#include <cstdint>

namespace hh::agent {

inline constexpr std::uint8_t kPlainRevision = 1;
inline constexpr std::uint8_t kPackedRevision = 2;  // Adds packed pieces, and the greeting's sums.

// From the host. Each gets exactly one record in reply.
enum class Request : std::uint8_t {
  kHello = 0x01,
  kLoad = 0x02,
  kData = 0x03,
  kNext = 0x04,
  kCountFlat = 0x05,
};

// From the board. The top bit lets it tell its own echo from a request.
inline constexpr std::uint8_t kFromBoard = 0x80;
enum class Record : std::uint8_t {
  kGreeting = 0x81,
  kAccepted = 0x82,
  kRefusal = 0x83,
  kOutput = 0x84,
  kError = 0x85,
  kHeartbeat = 0x86,
  kEnd = 0x87,
  kCrash = 0x88,
  kStranger = 0x89,
  kIgnored = 0x8A,
  kProfile = 0x8B,
};

}  // namespace hh::agent
