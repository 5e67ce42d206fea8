#include "compiler/front/checks.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/dependencies.h"
#include "compiler/ir/properties.h"
#include "compiler/ir/walk.h"

namespace hh::compiler {
namespace {

// Comparing the pointers works because all sources are in one array, in the order of reading.
bool IsAbove(Position a, Position b) {
  return std::pair(a.source, a.offset) < std::pair(b.source, b.offset);
}

// Collects the functions that `expr` uses. A closure whose value is discarded does not count.
void CollectUsed(const Expr& expr, bool is_discarded, std::vector<const Lambda*>& used) {
  const Lambda* function = FunctionOf(expr);
  if (function != nullptr && !(is_discarded && expr.Is<node::Closure>())) used.push_back(function);
  for (const Expr* child : expr.children()) {
    const bool is_last = child == expr.children().back();
    CollectUsed(*child, expr.Is<node::Sequence>() && (is_discarded || !is_last), used);
  }
}

// Whether `expr` calls one of `functions` or makes a closure of one.
bool RefersTo(const Expr& expr, const LambdaSet& functions) {
  const Lambda* function = FunctionOf(expr);
  return function != nullptr && functions[function->id];
}

void CheckLocalFunctionsAreUsed(const Program& program, const ReferenceGraph& graph,
                                const Checks& checks) {
  std::vector<const Lambda*> used;
  for (const TopLevel& top_level : program.top_levels) {
    if (top_level.test) CollectUsed(*top_level.lambda->body, true, used);
  }
  const LambdaSet reached = graph.ReachedFrom(std::move(used));
  for (const Lambda& lambda : program.lambdas) {
    const bool is_local = !lambda.test.empty() && !lambda.name.empty();
    const Expr* check = is_local && !reached[lambda.id] ? checks.FirstIn(lambda) : nullptr;
    if (check == nullptr) continue;
    throw CompileError(check->at, "this check would never run, since the test " +
                                      Quoted(lambda.test) + " does not use its function " +
                                      Quoted(lambda.name) + "; is a parenthesis misplaced?");
  }
}

}  // namespace

Checks::Checks(const Program& program, const ReferenceGraph& graph)
    : check_equal_(LibraryFunction(program, "$check-equal").lambda) {
  helpers_ = graph.LeastFixedPoint([&](const Lambda& lambda, const LambdaSet& so_far) {
    return EndsInCheck(*lambda.body, so_far);
  });
  // Every function that waits also reads the clock, so this finds the functions that may wait.
  const LambdaSet waiting = graph.Reaching(*LibraryFunction(program, "clock").lambda);
  checking_ = graph.LeastFixedPoint([&](const Lambda& lambda, const LambdaSet& so_far) {
    const Expr* result = lambda.body;
    while (result->Is<node::Sequence>()) result = result->As<node::Sequence>().steps.back();
    const bool only_computes = !helpers_[lambda.id] && !waiting[lambda.id] && !IsConstant(result);
    if (only_computes && lambda.test.empty()) return false;
    bool is_checking = false;
    ForEach(*lambda.body,
            [&](const Expr& expr) { is_checking |= IsCheck(expr) || RefersTo(expr, so_far); });
    return is_checking;
  });
}

bool Checks::IsCheck(const Expr& expr) const {
  return IsBuiltinCall(expr, BuiltinId::kCountCheck) || IsCallOf(expr, check_equal_);
}

bool Checks::EndsInCheck(const Expr& expr, const LambdaSet& helpers) const {
  if (IsCheck(expr) || (expr.Is<node::Call>() && RefersTo(expr, helpers))) return true;
  for (std::size_t i = 0; i < expr.children().size(); ++i) {
    if (IsTailChild(expr, i) && EndsInCheck(*expr.children()[i], helpers)) return true;
  }
  return false;
}

bool Checks::LeadsToCheck(const Expr& expr) const {
  return IsCheck(expr) || RefersTo(expr, checking_);
}

const Expr* Checks::FirstIn(const Lambda& lambda) const {
  const Expr* first = nullptr;
  ForEach(*lambda.body, [&](const Expr& expr) {
    if (first == nullptr && (IsCheck(expr) || RefersTo(expr, helpers_))) first = &expr;
  });
  return first;
}

void CheckNoCheckIsLost(const Program& program, const ReferenceGraph& graph, const Checks& checks,
                        std::span<const WrittenTest> written) {
  CheckLocalFunctionsAreUsed(program, graph, checks);
  const auto last_test =
      std::find_if(program.top_levels.rbegin(), program.top_levels.rend(),
                   [](const TopLevel& top_level) { return top_level.test.has_value(); });
  if (last_test == program.top_levels.rend()) return;
  for (auto top_level = last_test.base(); top_level != program.top_levels.end(); ++top_level) {
    const bool is_set_up = !written.empty() && IsAbove(top_level->lambda->at, written.back().at);
    if (top_level->role != TopLevel::Role::kStatement || top_level->origin != Origin::kProgram ||
        is_set_up)
      continue;
    for (const Lambda* part : graph.PartsOf(*top_level)) {
      const Expr* check = checks.FirstIn(*part);
      if (check == nullptr) continue;
      throw CompileError(check->at,
                         "this check would never run, since it is in no test and below the last "
                         "one; is a parenthesis misplaced?");
    }
  }
}

}  // namespace hh::compiler
