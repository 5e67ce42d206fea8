// Finds the checks (assertions) in a test build, and refuses those that could never run.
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

  // Whether `expr` is a check, or refers to a function that leads to one. Its children are not
  // looked at. A check in a function that only computes a value is a precondition, and does not
  // count.
  bool LeadsToCheck(const Expr& expr) const;
  // Returns the first expression in `lambda` that is a check or refers to a function that ends in
  // one. Returns null if there is none.
  const Expr* FirstIn(const Lambda& lambda) const;

 private:
  bool EndsInCheck(const Expr& expr, const LambdaSet& helpers) const;

  const Lambda* check_equal_;
  LambdaSet helpers_;   // The functions that end in a check.
  LambdaSet checking_;  // The functions that lead to a check.
};

// Throws for a check that no case can run: one in a test's local function that nothing calls, or in
// top-level code below the last test. A misplaced parenthesis leaves both.
void CheckNoCheckIsLost(const Program& program, const ReferenceGraph& graph, const Checks& checks,
                        std::span<const WrittenTest> written);

}  // namespace hh::compiler
