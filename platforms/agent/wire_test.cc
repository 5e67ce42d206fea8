#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "platforms/agent/frame.h"
#include "platforms/agent/upload.h"

namespace hh::agent {
namespace {

using ByteVector = std::vector<std::uint8_t>;

ByteVector Framed(const ByteVector& body) {
  ByteVector buffer(kFrameOverhead + body.size());
  std::copy(body.begin(), body.end(), buffer.begin() + kBodyOffset);
  EncodeFrame(buffer, 0x03, 0x00AB00CD, 256, body.size());
  return buffer;
}

std::vector<ByteVector> BodiesIn(const ByteVector& stream) {
  FrameDecoder decoder;
  std::vector<ByteVector> bodies;
  for (const std::uint8_t byte : stream) {
    if (const auto message = decoder.Feed(byte)) {
      EXPECT_EQ(message->nonce, 0x00AB00CDU);
      EXPECT_EQ(message->sequence, 256);
      bodies.emplace_back(message->body.begin(), message->body.end());
    }
  }
  return bodies;
}

TEST(Frame, EveryBodySizeIsFoundAgainAfterNoise) {
  std::mt19937 random(3);  // NOLINT(cert-*)
  for (std::size_t size = 0; size <= kFrameCapacity - kFrameOverhead; ++size) {
    ByteVector body(size);
    for (std::uint8_t& byte : body) byte = random() % 3 == 0 ? 0 : random();
    ByteVector stream(random() % 600);
    for (std::uint8_t& byte : stream) byte = random();
    for (const std::uint8_t byte : Framed(body)) stream.push_back(byte);
    EXPECT_EQ(BodiesIn(stream), std::vector(1, body)) << size;
  }
}

TEST(Frame, NoChangedBitAndNoLostByteGetsThrough) {
  const ByteVector frame = Framed({1, 0, 2, 0, 0, 255});
  for (std::size_t at = 1; at + 1 < frame.size(); ++at) {
    ByteVector damaged = frame;
    for (int bit = 0; bit < 8; ++bit) {
      damaged[at] = frame[at] ^ 1 << bit;
      EXPECT_TRUE(BodiesIn(damaged).empty()) << at << " " << bit;
    }
    damaged.erase(damaged.begin() + static_cast<std::ptrdiff_t>(at));
    EXPECT_TRUE(BodiesIn(damaged).empty()) << at;
  }
}

TEST(Frame, OneLongerThanTheBufferIsDropped) {
  EXPECT_TRUE(BodiesIn(Framed(ByteVector(200, 7))).empty());
}

// The arena starts out holding the image "abcdefgh". Any kept bytes end at offset 60.
class UploadTest : public ::testing::Test {
 protected:
  UploadTest() {
    upload_.Begin(8);
    EXPECT_TRUE(AddPieces({7, 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'}));
  }

  bool Load(std::size_t length, std::uint8_t previous = 8, std::uint8_t kept = 8) {
    upload_.Begin(length);
    return upload_.BeginPacked(ByteVector{previous, 0, kept, 0});
  }
  bool AddPieces(const ByteVector& pieces) { return upload_.AddPieces(pieces); }
  std::string Received() const { return {upload_.received().begin(), upload_.received().end()}; }

  ByteVector arena_ = ByteVector(64);
  Upload upload_{arena_};
};

TEST_F(UploadTest, RefusesPlainPiecesThatReachOutOfBounds) {
  upload_.Begin(2);
  EXPECT_FALSE(AddPieces({0x80, 0, 0})) << "a copy";
  EXPECT_FALSE(AddPieces({2, 'x', 'y', 'z'})) << "past this image";
  EXPECT_FALSE(AddPieces({1, 'x'})) << "past the request";
  EXPECT_EQ(Received(), "");
}

TEST_F(UploadTest, CopiesThePreviousImageAndChangesOperands) {
  ASSERT_TRUE(Load(8));
  EXPECT_TRUE(AddPieces({0x41, 'd', 0x81, 0x61, 'X', 'Y'}));
  EXPECT_EQ(Received(), "adcfefXY");
}

TEST_F(UploadTest, AnAdditionCarriesIntoTheSecondByte) {
  ASSERT_TRUE(Load(4));
  EXPECT_TRUE(AddPieces({0x40, 0xFF, 0x81}));
  EXPECT_EQ(Received(), std::string({'\xFF', 'b', 1, 'e'}));
}

TEST_F(UploadTest, AShortCopyLeavesTheDistanceAlone) {
  ASSERT_TRUE(Load(14));
  EXPECT_TRUE(AddPieces({0x01, 'x', 0xE0, 1, 0x22, 0xC0, 2, 0x23, 0xA5, 13, 0}));
  EXPECT_EQ(Received(), "xxxxefefeefghx");
}

TEST_F(UploadTest, KeepsOlderImagesBeforeThePreviousOne) {
  ASSERT_TRUE(Load(4));
  EXPECT_TRUE(AddPieces({0x04, '1', '2', '3', '4'}));
  ASSERT_TRUE(Load(8, 4, 8));
  EXPECT_TRUE(AddPieces({0xA8, 8, 0}));
  EXPECT_EQ(Received(), "efgh1234");
}

TEST_F(UploadTest, AnImageGrowsOverItsOwnSource) {
  ASSERT_TRUE(Load(56));
  EXPECT_TRUE(AddPieces({0x3F, 25}));
  const std::string before = Received();
  ASSERT_TRUE(Load(64, 56));
  EXPECT_TRUE(AddPieces({0x04, '1', '2', '3', '4', 0xBF, 29, 60, 0}));
  const std::string whole = "1234" + before + "1234";
  EXPECT_EQ(Received(), whole);
  ASSERT_TRUE(Load(64, 64, 0)) << "with nothing kept, the top is the arena's end";
  EXPECT_TRUE(AddPieces({0x3F, 33}));
  EXPECT_EQ(Received(), whole);
}

TEST_F(UploadTest, TheSumsFollowTheMemory) {
  const std::uint32_t sum = 8 + 0x64636261U + 0x68676665U;
  EXPECT_EQ(upload_.SumOfPrevious(), sum);
  EXPECT_EQ(upload_.SumOfKept(), 0U);
  ASSERT_TRUE(Load(8));
  EXPECT_EQ(upload_.SumOfKept(), sum);
  ++arena_[52];
  EXPECT_EQ(upload_.SumOfKept(), sum + 1);
  upload_.Begin(8);
  EXPECT_EQ(upload_.SumOfKept(), 0U) << "a plain load keeps nothing";
}

TEST_F(UploadTest, RefusesPackedPiecesThatReachOutOfBounds) {
  EXPECT_FALSE(upload_.BeginPacked(ByteVector{8, 0, 8}));
  EXPECT_FALSE(Load(4, 68, 0));
  EXPECT_FALSE(Load(4, 64, 4));
  EXPECT_FALSE(Load(4, 0, 64));
  EXPECT_FALSE(Load(4, 6, 8)) << "not whole words";
  ASSERT_TRUE(Load(4));
  for (const ByteVector& pieces : std::vector<ByteVector>{
           {0x25},
           {0x44, 0},
           {0x83},
           {0xF0, 1},  // Past the image.
           {0x02, 0},
           {0x3F},
           {0x40},
           {0x60, 0},
           {0xA0, 0},
           {0xC0},
           {0xE0},  // Past the request.
           {0xA1, 61, 0},
           {0xC0, 61},
           {0xE0, 61},  // Past the arena.
       }) {
    EXPECT_FALSE(AddPieces(pieces)) << int{pieces[0]};
  }
  EXPECT_EQ(Received(), "");
}

// The sanitizers report any access outside the arena or the request.
TEST(Upload, RandomRequestsStayInBounds) {
  std::mt19937 random(5);  // NOLINT(cert-*)
  for (std::size_t size = 0; size < 400; ++size) {
    ByteVector arena(size);
    Upload upload(arena);
    for (int load = 0; load < 20; ++load) {
      const std::size_t length = random() % (size + 1);
      upload.Begin(length);
      ByteVector keep(4);
      WriteLittle(keep.data(), 2, random() % (size + 8) / 4 * 4);
      WriteLittle(&keep[2], 2, random() % (size + 8) / 4 * 4);
      if (!upload.BeginPacked(keep)) continue;
      for (int request = 0; request < 40; ++request) {
        ByteVector pieces(random() % 5);
        for (std::uint8_t& byte : pieces) byte = random() & (random() % 2 == 0 ? 0xE1 : 0xFF);
        upload.AddPieces(pieces);
      }
      ASSERT_LE(upload.received().size(), length);
      upload.SumOfPrevious();
      upload.SumOfKept();
    }
  }
}

}  // namespace
}  // namespace hh::agent
