// The image header. Its layout is permanent, because every interpreter must be able to tell why it
// cannot run an image made for any other version. Fields may be added only at the end. Numbers are
// little-endian.
//
//    0  "HHL"
//    3  u8   size of the header
//    4  u32  length of the whole image
//    8  u32  CRC-32 of all other bytes, continued from the seed
//   12  u32  seed
//   16  u16  major, minor and patch
//   22  u16  the compiler's letter: 1 is a, 27 is aa
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vm/bytes.h"
#include "vm/error.h"

namespace hh {

struct Version {
  std::uint16_t major = 0;
  std::uint16_t minor = 0;
  std::uint16_t patch = 0;

  friend constexpr bool operator==(const Version&, const Version&) = default;
};

struct Stamp {
  Version version;
  std::uint16_t letter = 0;
  std::uint32_t seed = 0;
};

inline constexpr std::size_t kHeaderSize = 24;

// Fills in the header of `image`. The checksum covers the other bytes, so they must be final.
void WriteHeader(std::span<std::uint8_t> image, const Stamp& stamp);

// Checks length and checksum. `ReadStamp` may be used on an image that passes.
Refusal CheckIntegrity(Bytes image);
Stamp ReadStamp(Bytes image);

// The top 28 bits of the checksum. Error reports use them to identify an image.
inline std::int32_t ShortChecksum(Bytes image) {
  return static_cast<std::int32_t>(Read32(&image[8]) >> 4);
}

// Checks length, checksum, version and seed, in that order.
Refusal CheckHeader(Bytes image, Version version, std::uint32_t seed);

}  // namespace hh
