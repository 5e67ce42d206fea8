// Compile errors and state sizes of threads. tests/threads checks how threads behave.
#include <gtest/gtest.h>

#include "compiler/front/selection.h"
#include "compiler/test_support.h"

namespace hh::compiler::testing {
namespace {

// Returns the error message without the source line at its end.
std::string ErrorMessage(std::string_view text) {
  const std::string error = ErrorIn(text);
  return error.substr(0, error.rfind('\n', error.rfind('\n', error.size() - 2) - 1));
}

std::vector<std::size_t> Bounds(std::string_view text) {
  const TestProgram program(text);
  std::vector<std::size_t> bounds;
  for (const ThreadState& thread : program.compilation().threads())
    bounds.push_back(thread.max_bytes);
  return bounds;
}

std::string InBox(const std::string& forms) {
  return Output("(simulate '((end 1000000)) (fn () " + forms + "))");
}

TEST(Threads, RecursionThroughABlockingFunctionIsShownWithItsChain) {
  EXPECT_EQ(ErrorMessage("(def (nap) (sleep 1))\n"
                         "(def (odd n) (nap) (even n))\n"
                         "(def (even n) (+ 1 (odd n)))\n"
                         "(run-threads (odd 1))"),
            "t.hl:3:20: error: 'odd' may block, and is part of a recursion that is not by tail "
            "calls, so the thread's state has no bound\n"
            "  t.hl:4:14: a thread starts\n"
            "  t.hl:4:14: calls 'odd'\n"
            "  t.hl:2:20: calls 'even'\n"
            "  t.hl:3:20: calls 'odd'\n"
            "  t.hl:2:20: calls 'even'\n"
            "and it blocks because it\n"
            "  t.hl:2:14: calls 'nap'\n"
            "  t.hl:1:12: calls 'sleep'");
}

TEST(Threads, ABlockingFunctionAsAValueIsShownWithItsChain) {
  EXPECT_EQ(
      ErrorMessage("(def (all) (for-each (fn (n) (sleep n)) '(1)))\n(run-threads 1 (all))"),
      "t.hl:1:22: error: 'fn' may block, so a thread cannot use it as a value; call it directly\n"
      "  t.hl:2:16: a thread starts\n"
      "  t.hl:2:16: calls 'all'\n"
      "  t.hl:1:22: uses 'fn'\n"
      "and it blocks because it\n"
      "  t.hl:1:30: calls 'sleep'");
}

TEST(Threads, EveryWayToRecurOrToHideAValueIsRefused) {
  for (const std::string_view text : {
           "(def (f) (catch (do (sleep 1) (f)) tag 1)) (run-threads (f))",
           "(def (f) (run-threads (f))) (f)",
           "(def (f n) (if n (+ 1 (f 0)) (sleep 1))) (run-threads (f 1))",
       }) {
    EXPECT_NE(ErrorIn(text).find("'f' may block, and is part of a recursion"), std::string::npos)
        << text;
  }
  for (const std::string_view text : {
           "(run-threads (apply sleep '(1)))",
           "(set f sleep) (run-threads (f 1))",
           "(def (give) sleep) (run-threads (map (fn (x) (give)) nil))",
           "(run-threads (sleep 1 2))",
       }) {
    EXPECT_NE(ErrorIn(text).find("'sleep' may block, so"), std::string::npos) << text;
  }
}

TEST(Threads, CodeThatNoThreadReachesHasNoLimits) {
  EXPECT_EQ(InBox("(def (deep n) (if (= n 0) 0 (do (sleep 1) (+ 1 (deep (- n 1))))))"
                  "(def (sum n) (if (= n 0) 0 (+ n (sum (- n 1)))))"
                  "(print (deep 9) (map sleep '(1)) (run-threads (do (sleep 1) (sum 4))))"),
            "9(NIL)(10)");
}

TEST(Threads, AProgramMayShadowRunThreads) {
  EXPECT_EQ(
      Output("(def (run-threads a) (+ a 1)) (def (sleep a b) b) (print (run-threads (sleep 0 1)))"),
      "2");
  EXPECT_NE(ErrorIn("(map run-threads nil)").find("not a value"), std::string::npos);
}

TEST(Threads, TheBoundCountsWhatIsLiveAtTheDeepestWait) {
  EXPECT_EQ(Bounds("(def (inner a b dead) (sleep dead) (+ a b))"
                   "(def (outer c) (cons (inner 1 2 3) c))"
                   "(def (loop) (outer 1) (loop))"
                   "(run-threads 1 (inner 1 2 3) (loop) (run-threads 1))"),
            (std::vector<std::size_t>{72, 56 + 24, 56 + 24 + 20 + 16, 56 + 28 + 72, 72}));
}

TEST(Threads, TheBoundHoldsOnTheHeap) {
  const std::string text =
      "(def (inner a b) (sleep 9) (+ a b)) (def (outer c) (cons (inner c c) c))"
      "(def (free) (gc) (available-mem))"
      "(def (few) (car (run-threads (do (sleep 1) (free)))))"
      "(def (more) (car (run-threads (do (sleep 1) (free)) (list (outer 1)))))"
      "(simulate '((end 9)) (fn () (print (- (few) (more)))))";
  const std::size_t used = std::stoul(TestProgram(text, With({})).Run());
  EXPECT_LE(used, Bounds(text).back());
  EXPECT_GE(used, Bounds(text).back() - 32) << "small times and constant closures take no heap";
}

TEST(Threads, ALoopOfTailCallsTakesNoMoreMemoryAsItGoes) {
  const TestProgram program(
      "(def (a n) (if (= n 0) 'done (catch (do (sleep 1) (throw on)) on (b n))))"
      "(def (b n) (and (or (sleep 1) t) (a (- n 1))))"
      "(simulate '((end 1000)) (fn () (print (run-threads (a 20000) (b 9)))))");
  EXPECT_EQ(RunImage(program.Image(), 100, 400), "(done done)");
}

TEST(Threads, AnErrorComesWhereItWouldWithoutThem) {
  EXPECT_EQ(InBox("(run-threads (+ 1 'a (do (print 'late) (sleep 1) 2)))"), "!wrong-type");
}

TEST(Threads, ALongBodyOfWaitsCompiles) {
  EXPECT_EQ(InBox("(print (run-threads (do " + Repeat("(sleep 1)", 3000) + " (clock))))"),
            "(3000)");
}

TEST(Threads, MoreValuesMayBeLiveThanAFunctionHasParameters) {
  const std::string text = "(def (w) (sleep 1) 1) (print (run-threads (do " +
                           Repeat("(set v# (clock))", 600) + " (w) (len (list " +
                           Repeat(" v#", 600) + ")))))";
  EXPECT_EQ(InBox(text), "(600)");
}

TEST(Threads, ADeviceThatTheTargetLacksIsNamedAsTheProgramSpellsIt) {
  try {
    TestProgram("(def (f)\n (analog-read 0)) (f)", {}, TargetNamed("microbit/full")).Image();
    ADD_FAILURE();
  } catch (const MissingBuiltin& error) {
    EXPECT_TRUE(std::string(error.what())
                    .starts_with("t.hl:2:3: error: configuration 'full' of board "
                                 "'microbit' lacks the builtin 'analog-read'"));
  }
  EXPECT_THROW(TestProgram("unix-O_RDWR", {}, TargetNamed("host/minimal")).Image(), MissingBuiltin);
}

}  // namespace
}  // namespace hh::compiler::testing
