// The image header. Its layout is permanent, because every interpreter must be able to tell why it
// cannot run an image made for any other version. Fields may be added only at the end. Numbers are
// little-endian.
#pragma once

#include <array>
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

namespace image_header {

// The first three bytes of every image. It is not `inline`, because position-independent code would
// then reach it through the global offset table.
constexpr std::array<std::uint8_t, 3> kMagic{'H', 'H', 'L'};

// The byte offsets of the fields that follow.
enum Offset : std::uint8_t {
  kSizeAt = 3,      // u8: the size of the header.
  kLengthAt = 4,    // u32: the length of the whole image.
  kChecksumAt = 8,  // u32: the CRC-32 of all other bytes, with the seed as its initial value.
  kSeedAt = 12,     // u32: the seed of the configuration.
  kMajorAt = 16,    // u16: the interpreter's major version.
  kMinorAt = 18,    // u16: its minor version.
  kPatchAt = 20,    // u16: its patch version.
  kLetterAt = 22,   // u16: the compiler's letter. 1 is a, and 27 is aa.
};

}  // namespace image_header

// The length of the whole image, as its header claims. Nothing is checked.
constexpr std::uint32_t ReadImageLength(const std::uint8_t* header) {
  return Read32(header + image_header::kLengthAt);
}

// Fills in the header of `image`. The checksum covers the other bytes, so they must be final.
void WriteHeader(std::span<std::uint8_t> image, const Stamp& stamp);

// Checks length and checksum. `ReadStamp` may be used on an image that passes.
Refusal CheckIntegrity(Bytes image);
Stamp ReadStamp(Bytes image);

// The top 28 bits of the checksum. Error reports use them to identify an image.
inline std::int32_t ShortChecksum(Bytes image) {
  return static_cast<std::int32_t>(Read32(&image[image_header::kChecksumAt]) >> 4);
}

// Checks length, checksum, version and seed, in that order.
Refusal CheckHeader(Bytes image, Version version, std::uint32_t seed);

}  // namespace hh
