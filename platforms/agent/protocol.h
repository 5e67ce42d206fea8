// The message types of the link, as docs/link.md specifies them. Every host must work with every
// released firmware, so a number is never reused, and a message may gain fields only at its end.
#pragma once

#include <cstdint>

namespace hh::agent {

inline constexpr std::uint8_t kPlainRevision = 1;
inline constexpr std::uint8_t kPackedRevision = 2;  // Adds packed pieces, and the greeting's sums.

// Sent by the host. The board answers each request with exactly one record.
enum class Request : std::uint8_t {
  kHello = 0x01,
  kLoad = 0x02,
  kData = 0x03,
  kNext = 0x04,
  kCountFlat = 0x05,
};

// Records are sent by the board. They have the top bit set, so the board can ignore its own frames
// if the line echoes them.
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
  // The board does not know the request's session, so it must have rebooted.
  kStranger = 0x89,
  kIgnored = 0x8A,
  kProfile = 0x8B,
};

}  // namespace hh::agent
