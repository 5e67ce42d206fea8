#include "vm/machine.h"

#include <gtest/gtest.h>

#include "vm/test_image.h"

namespace hh::testing {
namespace {

using Code = std::vector<Instruction>;

// The top level calls `code` with the argument 0.
std::vector<std::uint8_t> Calling(const Code& code) {
  return TestImage{{{{{Op::kInt8, {0}}, {Op::kCall, {1}}, {Op::kHalt}}}, {code, 1}}}.Assemble();
}

TEST(Machine, AnEndlessLoopGivesTheHostControlAfterEachSlice) {
  TestMachine test;
  ASSERT_EQ(test.Load(Calling({{Op::kLoadAddInt, {0, 1}}, kPrint, {Op::kLoop, {0, 1}}})),
            Refusal::kNone);
  EXPECT_EQ(test.machine.Run(3), State::kPaused);
  EXPECT_EQ(test.output, "123");
  EXPECT_EQ(test.machine.Run(1), State::kPaused);
  EXPECT_EQ(test.output, "12345");
}

TEST(Machine, TheSmallestSlicesGiveTheSameResult) {
  TestMachine test;
  ASSERT_EQ(test.Load(SampleImage().Assemble()), Refusal::kNone);
  int slices = 1;
  while (test.machine.Run(0) == State::kPaused) ++slices;
  EXPECT_GT(slices, 7);
  EXPECT_EQ(test.output, kSampleOutput);
}

TEST(Machine, StartsWithAnEmptyHeapAndMayCollectBetweenAnySlices) {
  TestMachine test;
  ASSERT_EQ(test.Load(SampleImage().Assemble()), Refusal::kNone);
  EXPECT_EQ(test.machine.heap_bytes_used(), 0U);
  while (test.machine.Run(0) == State::kPaused) test.machine.CollectWhileIdle();
  EXPECT_EQ(test.output, kSampleOutput);

  ASSERT_EQ(test.Load(Calling({{Op::kNil}, {Op::kPush}, {Op::kCons}, {Op::kLoop, {0, 1}}})),
            Refusal::kNone);
  EXPECT_EQ(test.machine.Run(20), State::kPaused);
  test.machine.CollectWhileIdle();
  EXPECT_NEAR(test.machine.heap_bytes_used(), 8, kCollectAlways ? 8 : 0) << "only the last pair";
}

TEST(Machine, TwoMachinesShareNothing) {
  TestMachine first;
  TestMachine second;
  ASSERT_EQ(first.Load(SampleImage().Assemble()), Refusal::kNone);
  ASSERT_EQ(second.Load(SampleImage().Assemble()), Refusal::kNone);
  for (int slice = 0; slice < 3; ++slice) EXPECT_EQ(first.machine.Run(0), State::kPaused);
  EXPECT_EQ(second.RunToEnd(), State::kFinished);
  EXPECT_EQ(first.RunToEnd(), State::kFinished);
  EXPECT_EQ(first.output, kSampleOutput);
  EXPECT_EQ(second.output, kSampleOutput);
}

TEST(Machine, SleepingIsLeftToTheHost) {
  TestMachine test;
  ASSERT_EQ(test.Load(Calling({{Op::kInt32, {5000}},
                               {Op::kBuiltin, {BuiltinNumber("$sleep"), 1}},
                               {Op::kBuiltin, {BuiltinNumber("$clock"), 0}},
                               kPrint,
                               {Op::kReturn}})),
            Refusal::kNone);
  EXPECT_EQ(test.machine.Run(100), State::kPaused);
  EXPECT_EQ(test.machine.sleep_microseconds(), 5000U);
  EXPECT_EQ(test.machine.Run(100), State::kFinished);
  EXPECT_EQ(test.machine.sleep_microseconds(), 0U);
  EXPECT_EQ(test.output, "1234");
}

TEST(Machine, AnErrorGivesItsOffsetAndThoseOfTheCalls) {
  const std::vector<std::uint8_t> image = Calling({{Op::kNil}, {Op::kCar}, {Op::kReturn}});
  TestMachine test;
  ASSERT_EQ(test.Load(image), Refusal::kNone);
  EXPECT_EQ(test.RunToEnd(), State::kFailed);
  EXPECT_EQ(test.machine.Run(100), State::kFailed) << "and it stays failed";
  EXPECT_EQ(test.machine.error(), Error::kWrongType);
  std::array<std::uint32_t, 4> offsets{};
  ASSERT_EQ(test.machine.Backtrace(offsets), 2U);
  EXPECT_EQ(static_cast<Op>(image[offsets[0]]), Op::kCar);
  EXPECT_EQ(static_cast<Op>(image[offsets[1] + 1 - SizeOf(Op::kCall)]), Op::kCall);
}

// With any sizes, the run must either finish correctly or fail with stack overflow or out of
// memory. AddressSanitizer catches any access outside the stack or the heap.
TEST(Machine, EverySizeOfStackAndHeapIsSafe) {
  const std::vector<std::uint8_t> image = SampleImage().Assemble();
  std::array<int, kErrors.size()> endings{};
  for (std::size_t slots = 12; slots < 40; ++slots) {
    for (const std::size_t words : {0, 33, 34, 68}) {
      TestMachine test(slots, words);
      ASSERT_EQ(test.Load(image), Refusal::kNone);
      if (test.RunToEnd() == State::kFinished) {
        EXPECT_EQ(test.output, kSampleOutput);
      }
      ++endings[static_cast<std::size_t>(test.machine.error())];
    }
  }
  for (std::size_t error = 0; error < endings.size(); ++error) {
    const auto ending = static_cast<Error>(error);
    EXPECT_EQ(endings[error] > 0, ending == Error::kNone || ending == Error::kStackOverflow ||
                                      ending == Error::kOutOfMemory);
  }
}

TEST(Machine, EndsWhenTheHostTakesNoMoreOutput) {
  TestMachine test;
  test.most_output = 10;
  ASSERT_EQ(test.Load(Calling({kPrint, {Op::kLoop, {0, 1}}})), Refusal::kNone);
  EXPECT_EQ(test.RunToEnd(), State::kFailed);
  EXPECT_EQ(test.machine.error(), Error::kOutputFailed);
}

TEST(Machine, CanBeLoadedAgainAfterAFailure) {
  TestMachine test;
  ASSERT_EQ(test.Load(Calling({{Op::kCall, {1}}, {Op::kReturn}})), Refusal::kNone);
  EXPECT_EQ(test.RunToEnd(), State::kFailed);
  EXPECT_EQ(test.machine.error(), Error::kStackOverflow);
  ASSERT_EQ(test.Load(SampleImage().Assemble()), Refusal::kNone);
  EXPECT_EQ(test.RunToEnd(), State::kFinished);
  EXPECT_EQ(test.output, kSampleOutput);
}

}  // namespace
}  // namespace hh::testing
