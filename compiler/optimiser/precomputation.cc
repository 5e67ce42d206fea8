// Decides what to evaluate at compile time. docs/compiler.md gives these limits.
#include <algorithm>

#include "compiler/ir/limits.h"
#include "compiler/optimiser/evaluation.h"
#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

constexpr Evaluator::Limits kForACall{2000, 64, false};
constexpr Evaluator::Limits kForPrinting{2000, 1024, false};
constexpr Evaluator::Limits kForAGlobal{200000, 2048, true};
constexpr Evaluator::Limits kForAGlobalInRom{50000000, kMaxConstantBytes, true};
// A long `set` gets higher limits, because the table that it spells out is about as large as the
// code that would build it at run time.
constexpr std::size_t kBytesPerExpression = 8;
constexpr std::size_t kSetStepsPerExpression = 20;

Expr* Evaluated(Expr* expr, Evaluator& evaluator, Evaluator::Limits limits) {
  const ConstExprSpan operands = expr->children();
  if (expr->was_evaluated || !std::all_of(operands.begin(), operands.end(), IsConstant))
    return expr;
  expr->was_evaluated = true;
  Expr* value = evaluator.Evaluate(*expr, limits);
  return value == nullptr ? expr : value;
}

}  // namespace

void PrecomputeGlobals(Program& program, Evaluator& evaluator) {
  const LiveCode live(program);
  std::unordered_map<const Global*, int> sets;
  for (const Lambda* lambda : live.lambdas) {
    ForEach(*lambda->body, [&](Expr& expr) {
      if (const auto* set = expr.TryAs<node::SetGlobal>()) ++sets[set->global];
    });
  }

  Reachability reachability(program);
  std::unordered_set<const Global*> read_so_far;
  for (Lambda* statement : live.statements) {
    Expr& body = *statement->body;
    auto* set = body.TryAs<node::SetGlobal>();
    const bool is_first_use = set != nullptr && !read_so_far.contains(set->global);
    for (const Lambda* lambda : reachability.From(*statement)) {
      ForEach(*lambda->body, [&](Expr& expr) {
        if (const auto* get = expr.TryAs<node::GetGlobal>()) read_so_far.insert(get->global);
      });
    }
    if (set == nullptr) continue;
    Evaluator::Limits limits = evaluator.in_rom() ? kForAGlobalInRom : kForAGlobal;
    const std::size_t size = CountNodes(body, kMaxConstantBytes / kBytesPerExpression);
    limits.bytes = std::max(limits.bytes, size * kBytesPerExpression);
    limits.steps += static_cast<std::int32_t>(size * kSetStepsPerExpression);
    Expr* value = evaluator.Evaluate(*set->value, limits);
    if (value == nullptr) continue;
    set->value = value;
    if (is_first_use && sets[set->global] == 1) {
      set->global->constant = value;
      statement->body = program.Add(body.at, node::Nil{});
    }
  }
  for (Expr& expr : program.exprs) {
    const auto* get = expr.TryAs<node::GetGlobal>();
    if (get == nullptr || get->global->constant == nullptr) continue;
    const Position at = expr.at;
    expr = *get->global->constant;
    expr.at = at;
  }
}

void EvaluatePrinting(Lambda& lambda, Evaluator& evaluator) {
  Rewrite(lambda.body, [&](Expr* expr) {
    const bool is_printing = IsBuiltinCall(*expr, BuiltinId::kPrintToString);
    return is_printing ? Evaluated(expr, evaluator, kForPrinting) : expr;
  });
}

void EvaluateCalls(Lambda& lambda, Evaluator& evaluator) {
  std::unordered_set<const Expr*> catch_bodies;
  ForEach(*lambda.body, [&](Expr& expr) {
    if (const auto* catcher = expr.TryAs<node::Catch>()) catch_bodies.insert(catcher->body());
  });
  Rewrite(lambda.body, [&](Expr* expr) {
    // Folding deals with the other operations.
    const bool is_candidate = IsAnyCall(*expr) || expr->Is<node::BuiltinCall>() ||
                              expr->Is<node::Primitive>() || expr->Is<node::Field>() ||
                              expr->Is<node::IsKind>() || expr->Is<node::Same>();
    return is_candidate && !catch_bodies.contains(expr) ? Evaluated(expr, evaluator, kForACall)
                                                        : expr;
  });
}

}  // namespace hh::compiler
