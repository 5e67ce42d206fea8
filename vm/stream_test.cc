#include "vm/stream.h"

#include <gtest/gtest.h>

#include <map>
#include <memory>

#include "vm/builtins/streams.h"
#include "vm/test_image.h"

namespace hh::testing {
namespace {

// Each stream's data is allocated separately, so the sanitizers report a stream that is never
// closed, or closed twice.
std::map<int, int> closings;
int openings = 0;

Error OpenCounted(Context& /*context*/, Stream& stream, Arguments /*arguments*/) {
  stream.Begin(new int(openings++));
  return Error::kNone;
}

void CloseCounted(Stream& stream) {
  ++closings[*stream.As<int*>()];
  delete stream.As<int*>();
}

constexpr StreamKind kCounted{.open = OpenCounted, .close = CloseCounted};
constexpr std::array kDeclared{Declaration{"open", "", OpenStream<kCounted>},
                               Declaration{"close", "a", builtins::CloseStream}};
constexpr auto kWithStreams = MakeBuiltinTable<kDeclared>();
constexpr Configuration kStreamConfiguration{kVersion, kConfiguration.seed, kWithStreams};
constexpr Instruction kOpen{Op::kBuiltin, {0, 0}};
constexpr Instruction kClose{Op::kBuiltin, {1, 1}};

class StreamTable : public ::testing::Test {
 protected:
  StreamTable() {
    closings.clear();
    openings = 0;
    EXPECT_TRUE(test_.machine.Attach(*streams_));
  }

  State Run(const std::vector<TestFunction>& functions) {
    EXPECT_EQ(test_.Load(TestImage{functions}.Assemble()), Refusal::kNone);
    return test_.RunToEnd();
  }

  static void ExpectEachClosedOnce(int count) {
    EXPECT_EQ(openings, count);
    EXPECT_EQ(closings.size(), static_cast<std::size_t>(count));
    for (const auto& [number, times] : closings) ASSERT_EQ(times, 1) << number;
  }

  TestMachine test_{64, 340, kStreamConfiguration};
  std::vector<Stream> table_ = std::vector<Stream>(3);
  std::unique_ptr<Streams> streams_ = std::make_unique<Streams>(table_);
};

TEST_F(StreamTable, AHundredThousandDroppedStreamsAreEachClosedOnceAndAKeptOneIsNot) {
  ASSERT_EQ(Run({{{kOpen, {Op::kPush}, {Op::kInt32, {100000}}, {Op::kCall, {1}}, {Op::kHalt}}},
                 {{{Op::kJumpIfGreaterInt, {0, 0, 1}},
                   {Op::kReturn},
                   kOpen,
                   {Op::kLoadAddInt, {0, 0xFF}},
                   {Op::kLoop, {0, 1}}},
                  1}}),
            State::kFinished);
  EXPECT_GE(closings.size(), 99998U);
  EXPECT_FALSE(closings.contains(0));
  streams_.reset();
  ExpectEachClosedOnce(100001);
}

TEST_F(StreamTable, AFullTableOfLiveStreamsRefusesOneMore) {
  const Instruction push{Op::kPush};
  EXPECT_EQ(Run({{{kOpen, push, kOpen, push, kOpen, push, kOpen, {Op::kHalt}}}}), State::kFailed);
  EXPECT_EQ(test_.machine.error(), Error::kTooManyStreams);
  EXPECT_TRUE(closings.empty());
}

TEST_F(StreamTable, AClosedStreamStaysClosedWhenItsEntryIsUsedAgain) {
  EXPECT_EQ(Run({{{kOpen,
                   {Op::kPush},
                   kClose,
                   kOpen,
                   {Op::kPush},
                   {Op::kLoad, {0}},
                   kClose,
                   {Op::kHalt}}}}),
            State::kFailed);
  EXPECT_EQ(test_.machine.error(), Error::kClosedStream);
  EXPECT_EQ(closings, (std::map<int, int>{{0, 1}}));
}

TEST_F(StreamTable, LoadingAnotherImageClosesWhatTheLastLeftOpen) {
  ASSERT_EQ(Run({{{kOpen, {Op::kPush}, kOpen, {Op::kHalt}}}}), State::kFinished);
  ASSERT_EQ(Run({{{{Op::kHalt}}}}), State::kFinished);
  ExpectEachClosedOnce(2);
}

}  // namespace
}  // namespace hh::testing
