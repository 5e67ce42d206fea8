// Large programs work up to each limit, and get a message past it.
#include "compiler/ir/limits.h"

#include <gtest/gtest.h>

#include "compiler/test_support.h"

namespace hh::compiler::testing {
namespace {

void ExpectRefusal(const std::string& source, std::string_view words) {
  const std::string error = ErrorIn(source, With({}));
  EXPECT_TRUE(error.starts_with("t.hl:")) << error;
  EXPECT_NE(error.find(words), std::string::npos) << error;
}

std::string Nested(std::string_view open, std::string_view inside, std::string_view close,
                   std::size_t depth) {
  return Repeat(open, depth) + std::string(inside) + Repeat(close, depth);
}

TEST(Limits, Nesting) {
  const std::size_t depth = kMaxNesting - 2;
  EXPECT_EQ(Output("(print " + Nested("(+ 1 ", "0", ")", depth) + ")"), std::to_string(depth));
  EXPECT_EQ(Output("(print " + Nested("(catch ", "7", " tag 0)", depth) + ")"), "7");
  EXPECT_EQ(Output("(print " + Nested("(do (set a #) ", "a", ")", depth - 1) + ")"), "996");
  EXPECT_EQ(Output("(print " + Nested("(if t ", "7", " #)", depth) + ")"), "7");
  EXPECT_EQ(Output("(def (f x) " + Nested("(fn () ", "x", ")", depth) + ") (print (fn? (f 1)))"),
            "T");
  ExpectRefusal(Nested("(do ", "1", ")", kMaxNesting + 1), "nest more than 1000");
  ExpectRefusal(Repeat("(", 1000000), "nest more than 1000");
  ExpectRefusal(Repeat("'  ", 1000000), "nest more than 1000");
  ExpectRefusal(Nested("(< " + Repeat("1 ", 200), "1", ")", 500), "nest more than");
}

TEST(Limits, EndlessMacros) {
  ExpectRefusal("(def-syntax a a) a", "has not ended");
  ExpectRefusal("(def-syntax (m) (list (m))) (m)", "nests more than");
  ExpectRefusal("(def-syntax (m) 1 (m)) (m)", "nests more than");
  ExpectRefusal("(def-syntax (m ?x) (m (?x ?x))) (m 1)", "nest more than");
  ExpectRefusal("(def-syntax (m ?x) (m (## ?x ?x))) (m a)", "grows past");
  const std::string doubling =
      "(def-syntax (d () ?x) ?x) (def-syntax (d (?n) ?x) (d ?n (+ ?x ?x)))";
  ExpectRefusal(doubling + "(d " + Nested("(", "", ")", 60) + " 1)", "grows past");
}

TEST(Limits, MacrosRecurseOverLongLists) {
  EXPECT_EQ(Output("(set x 449) (print (cond " + Repeat("(= x #) # ", 450) + "))"), "449");
  EXPECT_EQ(Output("(print (let a 0 " + Repeat("a (+ a 1) ", 450) + "a))"), "450");
}

TEST(Limits, ASmallSourceCannotMakeALargeProgram) {
  const auto doubled = [](std::string_view leaf, int times) {
    std::string source = "(def-syntax (m0 ?x) " + std::string(leaf) + ")";
    for (int i = 1; i <= times; ++i) {
      const std::string half = "(m" + std::to_string(i - 1) + " ?x)";
      source.append("(def-syntax (m" + std::to_string(i) + " ?x) (+ ").append(half + half + "))");
    }
    return source;
  };
  EXPECT_EQ(Output(doubled("?x", 12) + "(print (m12 1))"), "4096");
  ExpectRefusal(doubled("?x", 18) + "(print (m18 1))", "grows past");
  ExpectRefusal(doubled("?x", 30) + "(print (m30 1))", "grows past");
  ExpectRefusal(doubled("(< " + Repeat("?x ", 100) + ")", 10) + "(print (m10 1))", "expressions;");
  ExpectRefusal(doubled("(g)", 10) + "(def (f x) " + Repeat("(set v# (+ x #))", 500) +
                    "(def (g) (list " + Repeat("v# ", 500) + ")) (m10 1)) (f 1)",
                "too many variables are captured");
  ExpectRefusal("(run-threads (do " + Repeat("(set v# (sleep 1))", 1000) + "(list " +
                    Repeat("v# ", 1000) + ")))",
                "too many variables are captured");
}

TEST(Limits, SearchingAtCompileTimeTakesLinearTime) {
  EXPECT_EQ(Output(R"((def (rep s n) (if n (rep (strcat s s) (- n 1)) s))
                      (set a (strstr (rep "a" 18) (strcat (rep "a" 17) "b"))) (pr a))"),
            "-1\n");
}

TEST(Limits, FlatFormsMayBeVeryLong) {
  const std::string clauses = Repeat("(= x #) (* 2 #) ", 5000);
  const std::string calls = "(print (map f '(0 1 2500 4999 5000)))";
  EXPECT_EQ(Output("(def (f x) (cond " + clauses + "))" + calls), "(0 2 5000 9998 NIL)");
  EXPECT_EQ(Output("(def (f x) (cond " + clauses + "'other))" + calls), "(0 2 5000 9998 other)");
  EXPECT_EQ(Output("(print (let a 0 " + Repeat("a (+ a 1) ", 5000) + "a))"), "5000");
  ExpectRefusal("(let " + Repeat("a 1 ", 5000) + ")", "expected (let NAME");
  EXPECT_EQ(Output("(def (f x) (or " + Repeat("(= x #) ", 5000) + "))" + calls), "(T T T T NIL)");
  EXPECT_EQ(Output("(def (f x) (and " + Repeat("(!= x #) ", 5000) + "))" + calls),
            "(NIL NIL NIL NIL T)");
}

TEST(Limits, ALongCondKeepsItsOrderAndItsTailCalls) {
  const std::string misses = Repeat("(= n -1) # ", 200);
  EXPECT_EQ(Output("(def (f n) (cond (print 0) 1 " + misses + "(print 1) (print 2) (print 3) 4))" +
                   "(f 0)"),
            "012");
  EXPECT_EQ(TestProgram("(def (f n) (cond " + misses + "n (tailcall (f (- n 1))) 'done))" +
                        "(print (f 1000))")
                .Run(100),
            "done");
}

TEST(Limits, ParametersAndArguments) {
  const std::string define = "(def (f " + Repeat("p# ", kMaxArguments) + ") (- p254 p1))";
  const std::string arguments = Repeat("# ", kMaxArguments);
  EXPECT_EQ(Output(define + "(set g f) (print (f " + arguments + ") (g " + arguments + "))"),
            "253253");
  EXPECT_EQ(Output("(print (len (list " + Repeat("# ", 5000) + ")))"), "5000");
  EXPECT_EQ(Output("(print (apply + '(" + Repeat("1 ", 50000) + ")))"), "50000");
  ExpectRefusal("(fn (" + Repeat("p# ", kMaxArguments + 1) + ") 1)", "more than 255 parameters");
  ExpectRefusal("(set g list) (g 0 " + arguments + ")", "more than 255 arguments");
  ExpectRefusal("(+ 0 " + arguments + ")", "0 to 255 arguments");
}

TEST(Limits, LongBodiesAndManyCaptures) {
  EXPECT_EQ(Output("(def (f x) " + Repeat("(set x (+ x 1))", 20000) + "x) (print (f 0))"), "20000");
  EXPECT_EQ(Output("(def (f) " + Repeat("(set v# (strlen (itoa # 2)))", 600) + "(fn () (list " +
                   Repeat("v# ", 600) + "))) (print (apply + ((f))))"),
            "4978");
  ExpectRefusal("(def (f x) " + Repeat("(set x (+ x 1))", kMaxNumbered) + "x) (f 0)",
                "more than 65535 variables");
}

TEST(Limits, JumpsOfEveryLength) {
  for (const std::size_t prints : {48, 49, 50, 51, 52, 20000}) {
    for (const std::string_view padding : {"", "(gc)", "(gc) (gc)"}) {
      const std::string block = "(do " + std::string(padding) + Repeat("(print 1)", prints) + ")";
      const std::string ones(prints, '1');
      std::string source = "(def (f c) (if c " + block;
      source.append(block).append(") (catch (if c (throw a)) a ").append(block);
      EXPECT_EQ(Output(source + ") (print 2)) (f t) (f nil)"),
                std::string(ones).append(ones).append("2").append(ones).append("2"));
      if (prints > 100) break;
    }
  }
}

TEST(Limits, ManyFunctionsAndConstants) {
  const std::string define =
      Repeat("(def (f# n d) (if n (f# (- n 1) (dict-set d 'key-number-# n)) d))", 700);
  EXPECT_EQ(
      Output(define + "(set d (do (print) nil))" + Repeat("(set d (f# 2 d))", 700) +
             "(print (dict-get d 'key-number-0) (dict-get d 'key-number-99) (dict-largest-key d))"),
      "11key-number-99");
}

TEST(Limits, ALongChainOfCallsIsNotInlinedIntoOneDeepExpression) {
  std::string source = "(def (f0 x) x)";
  for (int i = 1; i <= 5000; ++i)
    source += "(def (f" + std::to_string(i) + " x) (+ 1 (f" + std::to_string(i - 1) + " x)))";
  EXPECT_EQ(Output(source + "(print (f5000 (print 0)))"), "05000");
}

TEST(Limits, Constants) {
  ExpectRefusal("(print \"" + std::string(kMaxConstantBytes, 'a') + "\")", "constants take more");
}

}  // namespace
}  // namespace hh::compiler::testing
