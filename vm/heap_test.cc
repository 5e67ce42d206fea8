#include "vm/heap.h"

#include <gtest/gtest.h>

#include <climits>
#include <random>
#include <string>
#include <vector>

#include "vm/context.h"

namespace hh {
namespace {

class HeapTest : public ::testing::Test, Host {
 protected:
  static constexpr std::size_t kRoots = 12;

  HeapTest() {
    context_.heap = Heap(memory_, 256);
    context_.heap.Reset(nullptr);
    context_.host = this;
    context_.roots = context_.globals = stack_.data();
    context_.sp = stack_.data() + kRoots;
  }

  bool Write(Bytes /*bytes*/) override { return false; }
  std::uint32_t Microseconds() override { return 0; }

  // NOLINTNEXTLINE(misc-no-recursion)
  std::string Show(Value value) const {
    const Heap& heap = context_.heap;
    if (value.Is(Kind::kString)) return {heap.Text(value).begin(), heap.Text(value).end()};
    if (heap.Fields(value).empty()) return std::to_string(value.number());
    std::string text = "(";
    for (const Word field : heap.Fields(value)) text += Show(heap.Unpack(field)) + " ";
    return text + ")";
  }

  Error MakeTuple(const std::vector<Value>& fields) {
    std::copy(fields.begin(), fields.end(), context_.sp);
    context_.sp += fields.size();
    const Error error = context_.GiveTuple(stack_.data() + kRoots);
    context_.sp -= fields.size();
    return error;
  }

  std::vector<Word> memory_ = std::vector<Word>(std::size_t{34} * 40);
  std::vector<Value> stack_ = std::vector<Value>(kRoots + kMaxTupleFields, Value::Int(0));
  Context context_;
};

TEST_F(HeapTest, IntegersSurviveAFieldOnBothSidesOfTheBoxingLimit) {
  for (const std::int32_t number :
       {0, -1, 0x3FFFFFFF, 0x40000000, -0x40000000, -0x40000001, INT_MAX, INT_MIN}) {
    const std::uint32_t before = context_.heap.free_words();
    EXPECT_EQ(context_.heap.Unpack(context_.heap.Pack(Value::Int(number))), Value::Int(number));
    const bool is_small = number >= -0x40000000 && number <= 0x3FFFFFFF;
    EXPECT_EQ(before - context_.heap.free_words(), is_small ? 0 : kBoxWords) << number;
  }
}

TEST_F(HeapTest, FillsWithEightBytePairsAndIsEmptyAgainOnceTheyAreDropped) {
  const std::uint32_t gap = kCollectAlways ? 2 : 0;
  std::uint32_t pairs = 0;
  for (; MakeTuple({Value::Int(1), stack_[0]}) == Error::kNone; ++pairs)
    stack_[0] = context_.result;
  EXPECT_NEAR(pairs, 32 * 40 / 2.0, gap);
  stack_[0] = Value::Nil();
  context_.Collect(Context::kAllGarbage);
  EXPECT_NEAR(context_.heap.free_words(), 32 * 40, gap);
}

TEST_F(HeapTest, SharedObjectsStayShared) {
  ASSERT_EQ(MakeTuple({Value::Int(0), Value::Int(0)}),
            Error::kNone);  // Garbage, so the rest moves.
  ASSERT_EQ(MakeTuple({Value::Int(1), Value::Int(2)}), Error::kNone);
  stack_[0] = context_.result;
  ASSERT_EQ(MakeTuple({stack_[0], stack_[0]}), Error::kNone);
  stack_[1] = context_.result;
  context_.Collect(Context::kAllGarbage);
  for (const Word field : context_.heap.Fields(stack_[1])) EXPECT_EQ(field, stack_[0].word());
}

TEST_F(HeapTest, RandomGraphsReadTheSameAfterAnyNumberOfCollections) {
  std::mt19937 random(7);  // NOLINT(cert-*)
  std::vector<std::string> model(kRoots, "0");
  for (int step = 0; step < 20000; ++step) {
    std::string expected;
    if (random() % 3 == 0) {
      // Random bytes, some of which look like references and headers.
      while (random() % 24 != 0 && expected.size() < 200) expected += static_cast<char>(random());
      ASSERT_EQ(
          context_.GiveCopy({reinterpret_cast<std::uint8_t*>(expected.data()), expected.size()}),
          Error::kNone);
    } else {
      std::vector<Value> fields(2 + random() % 4);
      for (Value& field : fields) {
        const std::size_t root = random() % kRoots;
        const bool shares = random() % 2 == 0 && model[root].size() + expected.size() < 150;
        field = shares ? stack_[root] : Value::Bits(random());
        expected += (shares ? model[root] : std::to_string(field.number())) + " ";
      }
      expected.insert(0, "(").append(")");
      ASSERT_EQ(MakeTuple(fields), Error::kNone);
    }
    const std::size_t root = random() % kRoots;
    stack_[root] = context_.result;
    model[root] = expected;
    const std::size_t checked = random() % kRoots;
    ASSERT_EQ(Show(stack_[checked]), model[checked]) << step;
  }
}

TEST_F(HeapTest, OldGarbageStaysUntilAFullCollection) {
  if (kCollectAlways) GTEST_SKIP() << "every collection is a full one";
  for (int i = 0; i < 100; ++i) {
    ASSERT_EQ(MakeTuple({Value::Int(i), stack_[0]}), Error::kNone);
    stack_[0] = context_.result;
  }
  context_.Collect(Context::kAllGarbage);
  context_.Collect(0);
  stack_[0] = Value::Nil();
  for (int i = 0; i < 5000; ++i) ASSERT_EQ(MakeTuple({Value::Int(i), Value::Int(i)}), Error::kNone);
  context_.Collect(0);
  EXPECT_EQ(context_.heap.used_words(), 200U);
  EXPECT_TRUE(context_.Collect(context_.heap.capacity_words()));
}

TEST_F(HeapTest, OnlyTheForcedBuildMovesObjectsAtEachAllocation) {
  ASSERT_EQ(MakeTuple({Value::Int(1), Value::Int(2)}), Error::kNone);
  const Value before = stack_[0] = context_.result;
  ASSERT_EQ(MakeTuple({Value::Int(3), Value::Int(4)}), Error::kNone);
  EXPECT_EQ(stack_[0] != before, kCollectAlways);
  EXPECT_EQ(Show(stack_[0]), "(1 2 )");
}

}  // namespace
}  // namespace hh
