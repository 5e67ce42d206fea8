#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "vm/builtins/core.h"
#include "vm/context.h"

namespace hh {
namespace {

class SearchTest : public ::testing::Test, Host {
 protected:
  SearchTest() {
    context_.heap = Heap(memory_, memory_.size() * sizeof(Word));
    context_.host = this;
    context_.roots = context_.globals = stack_.data();
  }

  bool Write(Bytes /*bytes*/) override { return false; }
  std::uint32_t Microseconds() override { return 0; }

  std::int32_t Find(BuiltinFunction builtin, const std::string& text, const std::string& pattern) {
    context_.heap.Reset(nullptr);
    context_.sp = stack_.data();
    for (const std::string* argument : {&text, &pattern}) {
      std::copy(argument->begin(), argument->end(), context_.GiveString(argument->size()));
      *context_.sp++ = context_.result;
    }
    context_.fuel = 0;
    static_cast<void>(builtin(context_, stack_.data()));
    return context_.result.number();
  }

  void ExpectBothWays(const std::string& text, const std::string& pattern) {
    ASSERT_EQ(Find(builtins::FindFirst, text, pattern),
              static_cast<std::int32_t>(text.find(pattern)))
        << pattern << " in " << text;
    ASSERT_EQ(Find(builtins::FindLast, text, pattern),
              static_cast<std::int32_t>(text.rfind(pattern)))
        << pattern << " in " << text;
  }

  std::vector<Word> memory_ = std::vector<Word>(std::size_t{34} * 100);
  std::array<Value, 2> stack_{};
  Context context_;
};

// Turns the binary digits of `number` into a string. The numbers from 1 up give every string over a
// two-letter alphabet, shortest first.
std::string BinaryString(std::uint32_t number) {
  std::string text;
  for (; number > 1; number /= 2) text += number % 2 == 0 ? 'a' : '\xF0';
  return text;
}

TEST_F(SearchTest, AgreesWithTheStandardLibraryOnAllShortStrings) {
  for (std::uint32_t text = 1; text < 256; ++text) {
    for (std::uint32_t pattern = 1; pattern < 32; ++pattern)
      ASSERT_NO_FATAL_FAILURE(ExpectBothWays(BinaryString(text), BinaryString(pattern)));
  }
}

TEST_F(SearchTest, FindsAPatternAmongItsOwnPieces) {
  for (std::uint32_t number = 32; number < 2048; ++number) {
    const std::string pattern = BinaryString(number);
    const std::string decoy = pattern.substr(1) + pattern.substr(0, pattern.size() - 1);
    std::string text = decoy;
    text.append(pattern).append(decoy);
    ASSERT_NO_FATAL_FAILURE(ExpectBothWays(text, pattern));
  }
}

TEST_F(SearchTest, IsChargedForTheTextThatItPassesAndForThePattern) {
  const std::string text(4800, 'a');
  EXPECT_EQ(Find(builtins::FindFirst, text, "a"), 0);
  EXPECT_EQ(context_.fuel, -1);
  EXPECT_EQ(Find(builtins::FindFirst, text, "b"), -1);
  EXPECT_EQ(context_.fuel, -301);
  EXPECT_EQ(Find(builtins::FindLast, text, text), 0);
  EXPECT_EQ(context_.fuel, -1201);
}

}  // namespace
}  // namespace hh
