// A time that has overflowed is an error, and one that wraps with the clock is not.
#include <gtest/gtest.h>

#include "compiler/test_support.h"

namespace hh::compiler::testing {
namespace {

// Each takes a time in place of the `@`.
constexpr std::array kPlaces{
    "(sleep @)",
    "(sleep-until (+ (clock) @))",
    "(sleep-seconds @)",
    "(run-threads (sleep @))",
    "(channel-receive 'c @)",
    "(stream-read nil 1 @)",
    "(stream-read-line nil @)",
    "(stream-wait nil @)",
    "(can-read nil @)",
    "(tcp-connect \"localhost\" 1 @)",
    "(watchdog-start @)",
    "(run-round-robin nil nil @)",
    "(def-state (s data msg) (wait nil nil nil @)) (s 0 0)",
    "(sm-machine 'a nil nil nil nil @)",
    "(sm-machine-with-timeout sm-machine-default @)",
    "(def (nap time) (sleep time)) (nap @)",
    "(def (period) @) (sleep (period))",
    "(let period @ (sleep period))",
    "(set deadline (+ (clock) @)) (sleep (- deadline (clock)))",
    "(sleep (max @ 1000))",
    "(sleep (min 2000000000 2000000000 @))",
    "(sleep (if (clock) 1 @))",
    "(sleep (/ @ 2))",
};

std::string Filled(std::string place, std::string_view time) {
  return place.replace(place.find('@'), 1, time);
}

// `opaque` hides a number from the compiler.
std::string Simulated(const std::string& body) {
  return Output("(def (opaque n) (car (list n))) (simulate '((end 9000000)) (fn () " + body + "))");
}

TEST(Times, AConstantThatOverflowsIsACompileError) {
  const auto is_refused = [](const std::string& source) {
    return ErrorIn(source, With({})).find("error: this time overflows") != std::string::npos;
  };
  for (const char* place : kPlaces) {
    EXPECT_TRUE(is_refused(Filled(place, "(* 80 60 1000000)"))) << place;
  }
  for (const char* source :
       {"(sleep (* 40 60 1000000))", "(sleep (+ 2000000000 2000000000 2000000000))",
        "(sleep (<< 1000000 13))", "(set minute 60000000) (def (f) (sleep (* 80 minute))) (f)",
        "(sleep-until (* 40 60 1000000))", "(unix-usleep (* 80 60 1000000))",
        "(simulate (list (list 'end (* 60 24 3600 1000))) clock)",
        "(simulate (list (list 'pin 1 (list (* 60 24 3600 1000) 1))) clock)"}) {
    EXPECT_TRUE(is_refused(source)) << source;
  }
}

TEST(Times, ArithmeticThatMakesATimeIsCheckedAsItRuns) {
  const std::string overflowed = "\nERROR: A time has overflowed.\n!panic";
  for (const char* place : kPlaces) {
    EXPECT_EQ(Simulated(Filled(place, "(* (opaque 80) 60 1000000)")), overflowed) << place;
  }
  for (const char* body :
       {"(def (minutes n) (* n 60 1000000)) (sleep (minutes 80))",
        "(set n (opaque 2000000000)) (sleep (+ n n n))", "(sleep (<< 1000000 (opaque 13)))",
        "(set n (opaque 80)) (set time (* n 60000000)) (sleep time)",
        "(set n 80) (if (< n 90) (sleep (* n 60000000)))", "(sleep (opaque (* 40 60 1000000)))",
        "(channel-receive 'c (opaque (* 70 60 1000000)))",
        "(sm-run-machines (dict-set nil 1 (tuple-make 1 0 0 nil nil INT_MIN)) (queue-make))"}) {
    EXPECT_EQ(Simulated(body), overflowed) << body;
  }
}

TEST(Times, CorrectProgramsMayWrapAndBeLate) {
  for (const char* body :
       {"(sleep (* 35 60 1000000))", "(sleep (* (opaque 35) 60 1000000))",
        "(sleep (- (* 40 60 1000000) (* 39 60 1000000)))", "(sleep (opaque -5000000))",
        "(set deadline (clock)) (sleep-seconds 1800) (sleep (- deadline (clock)))",
        "(def (nap time) (sleep time)) (sleep-seconds 1800) (nap (- 0 (clock)))",
        "(def (left) (- 0 (clock))) (sleep-seconds 1800) (channel-receive 'c (left))",
        "(def (tick n) (sleep-until (* n 600000000)) (if (< n 9) (tick (+ n 1)))) (tick 1)",
        "(def (f n) (sleep (- (+ 5 (* n 600000000)) (clock))) (if (< n 9) (f (+ n 1)))) (f 1)",
        "(sleep (& (* (opaque 99999) 1103515245) 1023))",
        "(def (times a b) (* a b)) (times 99999 (opaque 99999)) (sleep (times 2 3))",
        "(set n 80) (if (< n 30) (sleep (* n 60000000)) (sleep-seconds (* n 60)))",
        "(set n (opaque 80)) (set time (* n 60000000)) (if (< n 30) (sleep time))"}) {
    EXPECT_EQ(Simulated(std::string(body) + "(print 'done)"), "done") << body;
  }
}

}  // namespace
}  // namespace hh::compiler::testing
