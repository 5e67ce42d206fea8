#include "vm/verifier.h"

#include <gtest/gtest.h>

#include <random>

#include "vm/test_image.h"

namespace hh::testing {
namespace {

using Code = std::vector<Instruction>;

constexpr Instruction kHalt{Op::kHalt};

Refusal Load(const TestImage& image) { return TestMachine().Load(image.Assemble()); }

// `code` as a function of one parameter, with a frame of three, in an image with one global.
Refusal LoadFunction(const Code& code) {
  return Load({.functions = {{{kHalt}}, {code, 1, 3}}, .globals = 1});
}

struct Pair {
  const char* rule;
  Code right;
  Code wrong;
};

TEST(Verifier, RefusesCodeThatBreaksARuleAndAcceptsItsNeighbour) {
  const Instruction push{Op::kPush};
  const std::uint32_t strlen = BuiltinNumber("strlen");
  const std::vector<Pair> pairs{
      {"slot", {{Op::kLoad, {0}}, kHalt}, {{Op::kLoad, {1}}, kHalt}},
      {"wide slot", {{Op::kLoadWide, {0}}, kHalt}, {{Op::kLoadWide, {256}}, kHalt}},
      {"global", {{Op::kGlobal, {0}}, kHalt}, {{Op::kSetGlobal, {1}}, kHalt}},
      {"frame", {push, push, kHalt}, {push, push, push, kHalt}},
      {"pop", {push, {Op::kAdd}, kHalt}, {{Op::kAdd}, kHalt}},
      {"drop", {push, {Op::kDrop, {1}}, kHalt}, {push, {Op::kDrop, {2}}, kHalt}},
      {"list", {push, {Op::kList, {2}}, kHalt}, {push, {Op::kList, {3}}, kHalt}},
      {"width", {push, push, {Op::kTuple, {3}}, kHalt}, {push, {Op::kTuple, {2}}, kHalt}},
      {"end", {{Op::kReturn}}, {{Op::kNil}}},
      {"dead code", {kHalt}, {kHalt, kHalt}},
      {"callee", {{Op::kTailCall, {1}}}, {{Op::kTailCall, {2}}}},
      {"loop", {{Op::kLoop, {0, 1}}}, {{Op::kLoop, {0, 0}}}},
      {"builtin", {{Op::kBuiltin, {strlen, 1}}, kHalt}, {{Op::kBuiltin, {255, 1}}, kHalt}},
      {"count", {{Op::kBuiltin, {strlen, 1}}, kHalt}, {{Op::kBuiltin, {strlen, 0}}, kHalt}},
      {"jump into an instruction",
       {{Op::kJumpIfTrue, {2}}, {Op::kInt8}, kHalt},
       {{Op::kJumpIfTrue, {1}}, {Op::kInt8}, kHalt}},
      {"jump past the end", {{Op::kJumpFar, {0}}, kHalt}, {{Op::kJumpIfTrue, {1}}, kHalt}},
      {"depth where paths join",
       {{Op::kJumpIfTrue, {1}}, {Op::kNil}, kHalt},
       {{Op::kJumpIfTrue, {1}}, push, kHalt}},
      {"depth of two jumps",
       {{Op::kJumpIfTrue, {3}}, {Op::kNil}, {Op::kJump, {0}}, kHalt},
       {{Op::kJumpIfTrue, {3}}, push, {Op::kJump, {0}}, kHalt}},
  };
  for (const auto& [rule, right, wrong] : pairs) {
    EXPECT_EQ(LoadFunction(right), Refusal::kNone) << rule;
    EXPECT_EQ(LoadFunction(wrong), Refusal::kMalformed) << rule;
  }
}

TEST(Verifier, RefusesAnUnknownOpcode) {
  std::vector<std::uint8_t> image = TestImage{{{{kHalt}}}}.Assemble();
  image.back() = kFormats.size();
  TestImage::Stamp(image);
  EXPECT_EQ(TestMachine().Load(image), Refusal::kMalformed);
}

TEST(Verifier, TheTopLevelCannotReturn) {
  EXPECT_EQ(Load({{{{{Op::kReturn}}}}}), Refusal::kMalformed);
  EXPECT_EQ(Load({{{{{Op::kTailCall, {0}}}}}}), Refusal::kMalformed);
}

TEST(Verifier, ChecksConstants) {
  const auto load = [](Word constant, std::vector<Word> texts, std::vector<Word> structures) {
    return Load(
        {{{{{Op::kConstant, {constant}}, kHalt}}}, std::move(texts), std::move(structures)});
  };
  const Word text = Reference(Kind::kString, kTextsIndex);
  EXPECT_EQ(load(text, {Header(Layout::kBytes, 4), 0}, {}), Refusal::kNone);
  EXPECT_EQ(load(text, {Header(Layout::kBytes, 5), 0}, {}), Refusal::kMalformed);
  EXPECT_EQ(load(text | kInHeap, {Header(Layout::kBytes, 4), 0}, {}), Refusal::kMalformed);

  const Word pair = Reference(Kind::kPair, kTextsIndex);
  EXPECT_EQ(load(pair, {}, {SmallInt(1), kNilWord}), Refusal::kNone);
  EXPECT_EQ(load(pair, {}, {SmallInt(1), pair}), Refusal::kMalformed) << "a cycle";
  EXPECT_EQ(load(pair, {SmallInt(1), kNilWord}, {}), Refusal::kMalformed) << "among the texts";
  EXPECT_EQ(load(pair, {}, {SmallInt(1)}), Refusal::kMalformed) << "half a pair";

  const Word closure = Reference(Kind::kFunction, kTextsIndex);
  EXPECT_EQ(load(closure, {}, {Header(Layout::kClosure, 1), SmallInt(0)}), Refusal::kNone);
  EXPECT_EQ(load(closure, {}, {Header(Layout::kClosure, 1), SmallInt(1)}), Refusal::kMalformed);
}

// An image whose constants are a leaf node and then `parent`. Its code loads `parent` and runs
// `use`.
std::vector<std::uint8_t> WithTree(const std::vector<Word>& parent, const Code& use = {}) {
  std::vector<Word> structures{Header(Layout::kNode, 1), SmallInt(1), kNilWord, kNilWord, kNilWord};
  structures.insert(structures.end(), parent.begin(), parent.end());
  Code code{{Op::kConstant, {Reference(Kind::kNode, kTextsIndex + kNodeWords)}}};
  code.insert(code.end(), use.begin(), use.end());
  code.push_back(kHalt);
  return TestImage{{{code}}, {}, structures}.Assemble();
}

constexpr Word kLeaf = Reference(Kind::kNode, kTextsIndex);

TEST(Verifier, ChecksThatATreeIsOne) {
  const auto load = [](std::uint32_t height, Word left) {
    return TestMachine().Load(WithTree({Header(Layout::kNode, height), 4, 0, left, kNilWord}));
  };
  EXPECT_EQ(load(2, kLeaf), Refusal::kNone);
  EXPECT_EQ(load(1, kLeaf), Refusal::kMalformed) << "the height";
  EXPECT_EQ(load(1, SmallInt(0)), Refusal::kMalformed) << "a subtree";
  EXPECT_EQ(load(2, Reference(Kind::kNode, kTextsIndex + kNodeWords)), Refusal::kMalformed)
      << "a cycle";
  EXPECT_EQ(load(2, Reference(Kind::kNode, kTextsIndex + 1)), Refusal::kMalformed)
      << "inside a node";
  EXPECT_EQ(TestMachine().Load(WithTree({Header(Layout::kFields, 4), 0, 0, 0, 0})),
            Refusal::kMalformed)
      << "a tuple";
}

TEST(Verifier, SaysWhenTheStackIsTooSmallForTheImage) {
  const std::vector<std::uint8_t> image = SampleImage().Assemble();
  EXPECT_EQ(TestMachine(0).Load(image), Refusal::kTooLarge);
  EXPECT_EQ(TestMachine(11).Load(image), Refusal::kTooLarge);
  EXPECT_EQ(TestMachine(12).Load(image), Refusal::kNone);
}

// The sanitizers check that any image which the verifier accepts runs without a memory error.
TEST(Verifier, ImagesDamagedBehindAGoodChecksumAreRefusedOrRunSafely) {
  const std::array originals{SampleImage().Assemble(),
                             WithTree({Header(Layout::kNode, 2), 4,
                                       Reference(Kind::kPair, kTextsIndex + 1), kLeaf, kNilWord},
                                      {{Op::kPushInt8},
                                       {Op::kPush},
                                       {Op::kBuiltin, {BuiltinNumber("default-avl-put"), 3}},
                                       kPrint})};
  ASSERT_EQ(TestMachine().Load(originals[1]), Refusal::kNone);
  std::mt19937 random(1);  // NOLINT(cert-*)
  int refused = 0;
  int ran = 0;
  for (int round = 0; round < 50000; ++round) {
    std::vector<std::uint8_t> image = originals[round % 2];
    for (auto changes = 1 + random() % 3; changes > 0; --changes) {
      std::uint8_t& byte = image[kHeaderSize + random() % (image.size() - kHeaderSize)];
      byte = random() % 2 == 0 ? random() % kFormats.size() : byte ^ 1 << random() % 8;
    }
    TestImage::Stamp(image);
    TestMachine test;
    if (test.Load(image) != Refusal::kNone) {
      ++refused;
      continue;
    }
    static_cast<void>(test.RunToEnd(5));
    ++ran;
  }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(ran, 1000);
}

}  // namespace
}  // namespace hh::testing
