#include "vm/image_header.h"

#include <gtest/gtest.h>

#include "vm/test_image.h"

namespace hh::testing {
namespace {

void ExpectNothingRuns(TestMachine& test) {
  EXPECT_EQ(test.RunToEnd(), State::kFinished);
  EXPECT_EQ(test.output, "");
}

TEST(ImageHeader, AnIntactImageRuns) {
  TestMachine test;
  ASSERT_EQ(test.Load(SampleImage().Assemble()), Refusal::kNone);
  EXPECT_EQ(test.RunToEnd(), State::kFinished);
  EXPECT_EQ(test.output, kSampleOutput);
}

// These bytes are permanent. The checksum was computed with zlib.
TEST(ImageHeader, HasItsPermanentLayout) {
  std::vector<std::uint8_t> image(kHeaderSize + 1, 0x55);
  WriteHeader(image, {{3, 258, 9}, 27, 0x11223344});
  const std::vector<std::uint8_t> expected{'H',  'H',  'L',  24,   25,   0,    0,    0, 0x3A,
                                           0x37, 0x99, 0x91, 0x44, 0x33, 0x22, 0x11, 3, 0,
                                           2,    1,    9,    0,    27,   0,    0x55};
  EXPECT_EQ(image, expected);
}

TEST(ImageHeader, EveryTruncationIsRefusedAsTruncated) {
  const std::vector<std::uint8_t> image = SampleImage().Assemble();
  for (auto end = image.begin(); end != image.end(); ++end) {
    TestMachine test;
    EXPECT_EQ(test.Load({image.begin(), end}), Refusal::kTruncated) << end - image.begin();
    ExpectNothingRuns(test);
  }
}

TEST(ImageHeader, EverySingleBitChangeIsRefusedAsDamage) {
  const std::vector<std::uint8_t> image = SampleImage().Assemble();
  for (std::size_t bit = 0; bit < 8 * image.size(); ++bit) {
    std::vector<std::uint8_t> changed = image;
    changed[bit / 8] ^= 1 << bit % 8;
    Refusal expected =
        bit / 8 < image_header::kMagic.size() ? Refusal::kNotAnImage : Refusal::kCorrupt;
    if (ReadImageLength(changed.data()) > image.size()) expected = Refusal::kTruncated;
    TestMachine test;
    EXPECT_EQ(test.Load(changed), expected) << bit;
    ExpectNothingRuns(test);
  }
}

TEST(ImageHeader, TrailingBytesAreCorruption) {
  std::vector<std::uint8_t> image = SampleImage().Assemble();
  image.push_back(0);
  EXPECT_EQ(TestMachine().Load(image), Refusal::kCorrupt);
}

TEST(ImageHeader, ChecksVersionBeforeSeedAndIgnoresTheLetter) {
  std::vector<std::uint8_t> image = SampleImage().Assemble();
  const auto load = [&](Stamp stamp) {
    WriteHeader(image, stamp);
    return TestMachine().Load(image);
  };
  for (const Version other : {Version{4, 1, 4}, Version{3, 0, 4}, Version{3, 1, 5}}) {
    EXPECT_EQ(load({other, 1, kConfiguration.seed}), Refusal::kWrongVersion);
    EXPECT_EQ(load({other, 1, 0}), Refusal::kWrongVersion);
  }
  EXPECT_EQ(load({kConfiguration.version, 1, 0}), Refusal::kWrongConfiguration);
  EXPECT_EQ(load({kConfiguration.version, 30, kConfiguration.seed}), Refusal::kNone);
}

TEST(Seed, FollowsAllThatAnImageAssumes) {
  const System system{std::endian::little, false};
  const std::uint32_t seed = Seed(builtins::kCore, system);
  EXPECT_NE(seed, Seed(builtins::kCore, {std::endian::big, false}));
  EXPECT_NE(seed, Seed(builtins::kCore, {std::endian::little, true}));
  EXPECT_NE(seed, Seed(std::span(builtins::kCore).first(builtins::kCore.size() - 1), system));

  auto changed = builtins::kCore;
  std::swap(changed[0], changed[1]);
  EXPECT_NE(seed, Seed(changed, system));
  changed = builtins::kCore;
  changed[0].parameters = "aa";
  EXPECT_NE(seed, Seed(changed, system));
  changed = builtins::kCore;
  changed[0].function = nullptr;
  EXPECT_EQ(seed, Seed(changed, system));
}

}  // namespace
}  // namespace hh::testing
