// A program may define any name of the library, and the library then still uses its own.
#include <gtest/gtest.h>

#include "compiler/test_support.h"

namespace hh::compiler::testing {
namespace {

// Returns a `def` that gives 'mine for each of the library's public names, except those in `kept`.
std::string ShadowsOfAllBut(const std::set<std::string_view>& kept) {
  Options options = With({});
  options.lists_names = true;
  const TestProgram library("", options);
  std::set<std::string_view> names;
  for (const PublicName& name : library.compilation().names()) {
    const bool is_of_library =
        name.kind == "function" || name.kind == "macro" || name.kind == "variable";
    if (is_of_library && !kept.contains(name.name)) names.insert(name.name);
  }
  std::string text;
  for (const std::string_view name : names)
    text += "(def (" + std::string(name) + " ... any) 'mine)\n";
  return text;
}

TEST(Shadowing, AFunctionHidesTheLibrarysFunctionAboveAndBelowIt) {
  EXPECT_EQ(Output("(print (map 1)) (def (map x) (+ x 1)) (print (apply map '(2)))"), "23");
}

TEST(Shadowing, AFunctionHidesTheLibrarysMacro) {
  EXPECT_EQ(Output("(print (max 1 2)) (def (max a b) 'mine) (print (min 1 2))"), "mine1");
  EXPECT_EQ(Output("(def (bitwise-and a b) 'mine) (print (bitwise-and 1 2))"), "mine");
  EXPECT_EQ(Output("(def-syntax (m) (nil? nil)) (def (nil? x) 'mine) (print (m))"), "mine");
  EXPECT_EQ(Output("(def-syntax (define ?f) (def (?f a b) 7)) (define max) (print (max 1 2))"),
            "7");
}

TEST(Shadowing, AGlobalHidesOnlyASymbolMacro) {
  EXPECT_EQ(Output("(set INT_MAX 5) (print INT_MAX)"), "5");
  EXPECT_EQ(Output("(set max 9) (print (max 1 2) max)"), "29");
}

TEST(Shadowing, TheProgramsOwnMacrosStillApply) {
  EXPECT_EQ(Output("(def (max ... r) 1) (def-syntax (max ?a) 2) (print (max 0 0) (max 0))"), "12");
}

TEST(Shadowing, ALibraryMacroExpandsToTheLibrarysMacros) {
  const std::string use = "(print (c-ntohs 0x1234) (c-get-short \"ab\" 0))";
  EXPECT_EQ(Output("(def (c-htons n) 0) " + use), Output(use));
}

TEST(Shadowing, EveryNameAtOnceChangesNothingInTheLibrary) {
  const std::string shadows =
      ShadowsOfAllBut({"append", "cond", "def-record", "def-state", "dict-remove", "dict-set",
                       "dict-get", "list", "pr", "simulate", "sleep"});
  const std::string program =
      "(def-record r a 1 b 2)"
      "(def-state (s data msg) (when msg (goto s 1)) (wait data nil nil 5))"
      "(pr (append '(1) '(2)) (r-b r-default) (cond nil 1 2) (tuple-arity (s 0 nil))"
      "    (dict-get (dict-remove (dict-set nil 1 2) 1) 1))"
      "(simulate '((end 9000)) (fn () (run-threads (do (sleep 20) (pr 1)) (do (sleep 10) (pr "
      "2)))))";
  const std::string expected = Output(program);
  EXPECT_TRUE(expected.ends_with("2\n1\n")) << expected;
  EXPECT_EQ(Output(shadows + program + "(print (len 1) (let) (clock) (min 1 2))"),
            expected + Repeat("mine", 4));
}

TEST(Shadowing, ChecksInATestBuildUseTheLibrarysFunctions) {
  Options options;
  options.wants_tests = [](const Source& source) { return !source.is_library(); };
  const TestProgram program(ShadowsOfAllBut({"fail-unless-equal"}) +
                                "(def-test passes (fail-unless-equal (equal? 1 2) 'mine))"
                                "(def-test fails (fail-unless-equal '(1) '(2)))",
                            options);
  std::vector<bool> panics;
  for (const TopLevel* test : program.compilation().Tests()) {
    const std::string output = RunImage(program.compilation().Link(test).bytes, 1 << 10, 1 << 12);
    panics.push_back(output.ends_with("!panic"));
    EXPECT_EQ(output.find('!') != std::string::npos, panics.back()) << output;
  }
  EXPECT_EQ(panics, (std::vector{false, true}));
}

}  // namespace
}  // namespace hh::compiler::testing
