// Makes sure that the checks of a test build cannot be passed over in silence.
#pragma once

#include <span>

#include "compiler/front/written_tests.h"
#include "compiler/ir/program.h"
#include "compiler/ir/reference_graph.h"

namespace hh::compiler {

// Finds the uses of `fail-unless` and `fail-unless-equal`.
class Checks {
 public:
  Checks(const Program& program, const ReferenceGraph& graph);

  bool IsCheck(const Expr& expr) const;

  // Whether `expr` itself, its items apart, is a check or names a function that leads to one.
  // The preconditions of a function that only computes a value do not count.
  bool LeadsToCheck(const Expr& expr) const;
  // The first check, or use of a function that ends in one, that is written in `lambda`, or null.
  const Expr* FirstIn(const Lambda& lambda) const;

 private:
  bool EndsInCheck(const Expr& expr, const LambdaSet& helpers) const;

  const Lambda* check_equal_;
  LambdaSet helpers_;  // The functions that end in a check.
  LambdaSet checking_;
};

// Throws for a check that no case can run: one in a test's local function that nothing calls, or in
// top-level code below the last test. A misplaced parenthesis leaves both.
void CheckNoCheckIsLost(const Program& program, const ReferenceGraph& graph, const Checks& checks,
                        std::span<const WrittenTest> written);

}  // namespace hh::compiler
