// What each pass achieves on its own. tests/differential checks that none changes a result.
#include <gtest/gtest.h>

#include "compiler/test_support.h"

namespace hh::compiler::testing {
namespace {

Options Only(std::string_view passes) { return With(Passes::Named(passes).value_or(Passes{})); }

void ExpectToBecome(std::string_view passes, std::string_view source, std::string_view result) {
  EXPECT_EQ(TestProgram(source, Only(passes)).Listing(), TestProgram(result, With({})).Listing());
  EXPECT_NE(TestProgram(source, Only(passes)).Image(), TestProgram(source, With({})).Image())
      << source;
}

TEST(Optimiser, Folds) {
  ExpectToBecome("fold", "(print (* 60 (+ 1 (<< 1 4)) (- 1)))", "(print -1020)");
  ExpectToBecome("fold", "(print (if (and (< 1 2) (not nil)) 'a (sort nil <)))", "(print 'a)");
  ExpectToBecome("fold", "(print (snprint -1 -1 '(a () -1)))", "(print \"(a NIL -1)\")");
}

TEST(Optimiser, Inlines) {
  ExpectToBecome("inline", "(def (f x) (print x x)) (f (gc))", "(do (set x (gc)) (print x x))");
}

TEST(Optimiser, PropagatesThroughVariablesAndCalls) {
  ExpectToBecome("propagate", "(let a 4 b (gc) (print (cons b a)))", "(print (cons (gc) 4))");
  ExpectToBecome("propagate", "(def (g) 1) (def (f n h) (if n (f (- n 1) h) (h))) (f 9 g)",
                 "(def (g) 1) (def (f n) (if n (f (- n 1)) (g))) (f 9)");
}

TEST(Optimiser, Evaluates) {
  ExpectToBecome("evaluate", "(print (accumulate + 0 '(1 2 3)))", "(print 6)");
  ExpectToBecome("evaluate", "(set l (sort (list 2 1) <)) (print l)", "(print '(1 2))");
}

TEST(Optimiser, Shares) {
  ExpectToBecome("share", "(let x (gc) (if (car (+ x x 1)) (+ x x 1)))",
                 "(let x (gc) (do (set y (+ x x 1)) (if (car y) y)))");
}

TEST(Optimiser, Prunes) {
  ExpectToBecome("prune", "(do (set a (cons (print 1) 2)) (set b (cons a a)) (print 3))",
                 "(do (print 1) (print 3))");
}

TEST(Optimiser, Outlines) {
  const std::string source =
      "(def (f x) " + Repeat("(print (& (+ (* x x) (>> x 3)) (- (car '(7)) 1)))", 6) + ") (f 3)";
  EXPECT_LT(TestProgram(source, Only("outline")).Image().size() + 40,
            TestProgram(source, With({})).Image().size());
  EXPECT_EQ(Output(source), "000000");
}

TEST(Optimiser, KeepsErrorsAndEffectsInTheirOrder) {
  EXPECT_EQ(Output("(print 1) (/ 6 2 0)"), "1!zero-divisor");
  EXPECT_EQ(Output("(def (f a b) (cons b a)) (f (print 1) (print 2))"), "12");
  EXPECT_EQ(Output("(def (f a) 1) (f (car 1))"), "!wrong-type");
  EXPECT_EQ(Output("(let c (print 1) (+ 1 'a c))"), "1!wrong-type");
  EXPECT_NE(ErrorIn("(if nil (prnt 1))"), "");
}

TEST(Optimiser, KeepsIdentity) {
  EXPECT_EQ(Output("(def (f) (cons 1 2)) (set a (f)) (set b (f)) (set c (list a))"
                   "(print (eq? a b) (eq? a (car c)) (eq? (f) (f)))"),
            "NILTNIL");
}

TEST(Optimiser, AGlobalThatIsReadEarlyOrSetAgainStaysAVariable) {
  EXPECT_EQ(Output("(def (f) x) (print (f)) (set x 1)"), "!unset-variable");
  EXPECT_EQ(Output("(set g (list (fn () x))) (print ((car g))) (set x 1)"), "!unset-variable");
  EXPECT_EQ(Output("(def (f) x) (set x 1) (print (f)) (set x 2) (print (f))"), "12");
}

TEST(Optimiser, AConstantTakesNoHeap) {
  const std::string source =
      "(def (fill n d) (if n (fill (- n 1) (dict-set d n (tuple-make (<< n 29) \"s\" (fn () n)))) "
      "d))"
      "(set table (fill (strlen (itoa N 10)) nil)) (set big (fill N nil))"
      "(set n (print 2)) (print (dict-get table (+ n 9)) ((tuple-index (dict-get big n) 2)))";
  Options options;
  EXPECT_EQ(RunImage(TestProgram("(def-syntax N 20)" + source).Image(), 64, 0), "2NIL2");
  EXPECT_EQ(RunImage(TestProgram("(def-syntax N 1000)" + source).Image(), 64, 0), "!out-of-memory");
  options.passes.in_rom = true;
  EXPECT_EQ(RunImage(TestProgram("(def-syntax N 1000)" + source, options).Image(), 64, 0), "2NIL2");
}

TEST(Optimiser, ATailCallStillLetsGoOfItsCallersData) {
  const std::string start =
      "(def (upto n l) (if n (upto (- n 1) (cons n l)) l))"
      "(def (work n) (+ 1 (len (upto n nil))))"
      "(def (go l) (print (car l)) (work (len l)))";
  EXPECT_EQ(Output(start + "(print (go (upto 80000 nil)))"), "180001");
  EXPECT_EQ(Output(start + "(def (again) (go (upto 80000 nil))) (print (again) (again))"),
            "180001180001");
}

TEST(Optimiser, StopsPrecomputingBeforeTheImageIsTooLarge) {
  Options options;
  options.passes.in_rom = true;
  const std::string source =
      "(def (twice s n) (if n (twice (strcat s s) (- n 1)) s))" +
      Repeat("(set s# (twice \"#\" 19)) (print (strlen (substr s# (available-mem) 0)))", 4);
  EXPECT_EQ(TestProgram(source, options).Run(), "0000");
}

TEST(Optimiser, KeepsWhatIsIdenticalAndWhatIsNot) {
  const auto expect = [](const std::string& source, std::string_view printed) {
    EXPECT_EQ(Output(source), printed) << source;
    EXPECT_EQ(TestProgram(source).Run(), printed) << source;
  };
  expect("(def (g ... r) r) (def (same? l) (eq? l (apply g l))) (pr (same? '(1 2)))", "T\n");
  expect("(def (g a ... r) r) (set l (list 1 2)) (set r (apply g l)) (print (eq? r (cdr l)))", "T");
  expect("(def (g ... r) r) (def (same?) (eq? (g 1) (g 1))) (print (same?))", "NIL");
  expect("(def (g a ... r) r) (set r (apply g (cons 1 2)))", "!wrong-type");
  expect(
      "(def (holds? x) (def (get) x) (eq? get get)) (def (f) (holds? abs))"
      "(print (holds? (if (print 0) abs abs)) (f))",
      "0TT");
  expect(
      "(def (holds? n) (set x abs) (set y (car (list abs))) (def (get) y) (eq? get get))"
      "(print (holds? 1))",
      "T");
}

TEST(Optimiser, GivesUpOnWhatDoesNotEnd) {
  const std::string endless =
      "(def (spin) (spin)) (def (deep) (+ 1 (deep))) (def (grow s) (grow (strcat s s)))";
  EXPECT_EQ(ErrorIn(endless + Repeat("(set a# (spin)) (set b# (deep)) (set c# (grow \"#\"))", 50)),
            "");
}

}  // namespace
}  // namespace hh::compiler::testing
