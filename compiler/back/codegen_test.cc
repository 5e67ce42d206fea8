#include <gtest/gtest.h>

#include <sstream>

#include "compiler/test_support.h"

namespace hh::compiler::testing {
namespace {

// The names of the instructions of the function `f`, which must be the last in the image.
std::string InstructionsOfF(std::string_view source) {
  const std::string listing = TestProgram(source, With({})).Listing();
  std::istringstream lines(listing.substr(listing.find("f:\n") + 3));
  std::string names;
  for (std::string offset, name, rest; lines >> offset >> name; std::getline(lines, rest)) {
    names += (names.empty() ? "" : " ") + name;
  }
  return names;
}

TEST(Codegen, TheLibrarysTestsLeaveNoTraceInAnImage) {
  const std::string text = "(run-threads (print (dict-set nil 1 (map len '((1))))) (sleep 1))";
  std::vector<Source> sources;
  for (const auto& file : LibraryFiles())
    sources.emplace_back(std::string(file.path), file.text, true);
  sources.emplace_back("t.hl", text, false);
  const Target target = TargetNamed("host/full");
  EXPECT_EQ(Compilation(sources, target, {}).Link().bytes, TestProgram(text).Image());
}

TEST(Codegen, FusesWhatRecursionUses) {
  EXPECT_EQ(InstructionsOfF("(def (f n) (if (< n 2) n (+ (f (- n 1)) (f (- n 2))))) (f 9)"),
            "JumpIfGreaterOrEqualInt LoadReturn LoadAddInt Call PushLoadAddInt Call Add Return");
}

TEST(Codegen, ALoopTouchesOnlyTheParametersThatChange) {
  EXPECT_EQ(InstructionsOfF("(def (f a l b) (if (nil? l) a (f a (cdr l) b))) (f 1 nil 2)"),
            "JumpUnlessNil LoadReturn LoadCdr Loop");
}

TEST(Codegen, ADictionaryWithSymbolsHasItsOwnInstructions) {
  EXPECT_EQ(InstructionsOfF("(def (f d) (dict-set d 'n (+ (dict-get d 'n) 1))) (f nil)"),
            "LoadPush LoadLookup AddInt Update Return");
}

TEST(Codegen, ALoopMaySwapItsParameters) {
  EXPECT_EQ(Output("(def (f a b c n) (if n (f b c a (- n 1)) (list a b c))) (print (f 1 2 3 4))"),
            "(2 3 1)");
}

TEST(Codegen, LeavesOutWhatCannotBeReached) {
  const std::vector<std::uint8_t> plain = TestProgram("(print 1)").Image();
  EXPECT_EQ(TestProgram("(def (unused) (sort '(\"text\") <)) (print 1)").Image(), plain);
  EXPECT_LT(plain.size(), 56U) << "nothing of the library, its globals included";
}

TEST(Codegen, LineEndsAndAByteOrderMarkChangeNothing) {
  const auto image = [](const std::string& end, const std::string& start = "") {
    return TestProgram(start + "#ifdef A" + end + "1" + end + "#endif" + end + "; note" + end +
                       "(pr 'a)" + end)
        .Image();
  };
  EXPECT_EQ(image("\r\n"), image("\n"));
  EXPECT_EQ(image("\r"), image("\n"));
  EXPECT_EQ(image("\n", "\xEF\xBB\xBF"), image("\n"));
}

TEST(Codegen, WritesWordsInTheTargetsOrderAndCodeAlike) {
  Target target = TargetNamed("host/full");
  const std::vector<std::uint8_t> little = TestProgram("(print 1000 \"abc\")", {}, target).Image();
  target.byte_order = std::endian::big;
  const std::vector<std::uint8_t> big = TestProgram("(print 1000 \"abc\")", {}, target).Image();
  const std::size_t text = kTextsIndex * sizeof(Word);
  EXPECT_EQ(Read32(&little[text]), Header(Layout::kBytes, 3));
  EXPECT_EQ(Read32(&big[text]), __builtin_bswap32(Header(Layout::kBytes, 3)));
  EXPECT_EQ(big[text + 4], 'a');
  EXPECT_TRUE(std::equal(little.rbegin(), little.rbegin() + 12, big.rbegin()));
}

}  // namespace
}  // namespace hh::compiler::testing
