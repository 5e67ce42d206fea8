#include <gtest/gtest.h>

#include "compiler/test_support.h"

namespace hh::compiler::testing {
namespace {

TEST(Lifting, AFunctionCalledBeforeItsVariableIsSetFailsOnlyIfItReadsIt) {
  const std::string start = "(def (f c) (def (a) (if c (b) 0)) (print (a)) (set x (+ 1 c)) ";
  EXPECT_EQ(Output(start + "(def (b) x) (print (b))) (f 0)"), "01");
  EXPECT_EQ(Output(start + "(def (b) x) (print (b))) (f 1)"), "!unset-variable");
}

TEST(Lifting, ANamedClosureSeesALaterSibling) {
  EXPECT_EQ(Output("(def (f y) (set g (fn () (b))) (set x (+ y 1)) (def (b) x) (g)) (print (f 1))"),
            "2");
}

TEST(Lifting, ALocalFunctionIsEqToItself) {
  EXPECT_EQ(Output("(def (f x) (def (g) x) (def (h) x) (print (eq? g g) (eq? g h))) (f INT_MAX)"),
            "TNIL");
}

}  // namespace
}  // namespace hh::compiler::testing
