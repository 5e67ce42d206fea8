#include "vm/image_header.h"

namespace hh {
namespace {

using namespace image_header;

std::uint32_t Checksum(Bytes image) {
  return Crc32(image.subspan(kSeedAt), Crc32(image.first(kChecksumAt), Read32(&image[kSeedAt])));
}

}  // namespace

void WriteHeader(std::span<std::uint8_t> image, const Stamp& stamp) {
  for (std::size_t i = 0; i < kMagic.size(); ++i) image[i] = kMagic[i];
  image[kSizeAt] = kHeaderSize;
  WriteLittle(&image[kLengthAt], 4, image.size());
  WriteLittle(&image[kSeedAt], 4, stamp.seed);
  WriteLittle(&image[kMajorAt], 2, stamp.version.major);
  WriteLittle(&image[kMinorAt], 2, stamp.version.minor);
  WriteLittle(&image[kPatchAt], 2, stamp.version.patch);
  WriteLittle(&image[kLetterAt], 2, stamp.letter);
  WriteLittle(&image[kChecksumAt], 4, Checksum(image));
}

Refusal CheckIntegrity(Bytes image) {
  for (std::size_t i = 0; i < kMagic.size() && i < image.size(); ++i) {
    if (image[i] != kMagic[i]) return Refusal::kNotAnImage;
  }
  if (image.size() < kHeaderSize) return Refusal::kTruncated;
  const std::uint32_t length = Read32(&image[kLengthAt]);
  if (image.size() < length) return Refusal::kTruncated;
  if (image.size() > length) return Refusal::kCorrupt;
  return Checksum(image) == Read32(&image[kChecksumAt]) ? Refusal::kNone : Refusal::kCorrupt;
}

Stamp ReadStamp(Bytes image) {
  const auto half = [&](Offset at) { return static_cast<std::uint16_t>(Read16(&image[at])); };
  return {
      {half(kMajorAt), half(kMinorAt), half(kPatchAt)}, half(kLetterAt), Read32(&image[kSeedAt])};
}

Refusal CheckHeader(Bytes image, Version version, std::uint32_t seed) {
  if (const Refusal refusal = CheckIntegrity(image); refusal != Refusal::kNone) return refusal;
  const Stamp stamp = ReadStamp(image);
  if (stamp.version != version) return Refusal::kWrongVersion;
  return stamp.seed == seed ? Refusal::kNone : Refusal::kWrongConfiguration;
}

}  // namespace hh
