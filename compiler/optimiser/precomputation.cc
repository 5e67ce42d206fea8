// What is worth evaluating at compile time. docs/compiler.md gives these limits.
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
// A table that is written out is about as large as the code that would build it.
constexpr std::size_t kBytesPerExpression = 8;
constexpr std::size_t kSetStepsPerExpression = 20;

Expr* Evaluated(Expr* expr, Evaluator& evaluator, Evaluator::Limits limits) {
  if (expr->was_evaluated || !std::all_of(expr->items.begin(), expr->items.end(), IsConstant))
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
      if (expr.kind == ExprKind::kSetGlobal) ++sets[expr.global];
    });
  }

  Reachability reachability(program);
  std::unordered_set<const Global*> read_so_far;
  for (Lambda* statement : live.statements) {
    Expr& set = *statement->body;
    const bool is_first_use = set.kind == ExprKind::kSetGlobal && !read_so_far.contains(set.global);
    for (const Lambda* lambda : reachability.From(*statement)) {
      ForEach(*lambda->body, [&](Expr& expr) {
        if (expr.kind == ExprKind::kGlobal) read_so_far.insert(expr.global);
      });
    }
    if (set.kind != ExprKind::kSetGlobal) continue;
    Evaluator::Limits limits = evaluator.in_rom() ? kForAGlobalInRom : kForAGlobal;
    const std::size_t size = CountNodes(set, kMaxConstantBytes / kBytesPerExpression);
    limits.bytes = std::max(limits.bytes, size * kBytesPerExpression);
    limits.steps += static_cast<std::int32_t>(size * kSetStepsPerExpression);
    Expr* value = evaluator.Evaluate(*set.items[0], limits);
    if (value == nullptr) continue;
    set.items[0] = value;
    if (is_first_use && sets[set.global] == 1) {
      set.global->constant = value;
      statement->body = program.Add({ExprKind::kNil, set.at});
    }
  }
  for (Expr& expr : program.exprs) {
    if (expr.kind != ExprKind::kGlobal || expr.global->constant == nullptr) continue;
    const Position at = expr.at;
    expr = *expr.global->constant;
    expr.at = at;
  }
}

void EvaluatePrinting(Lambda& lambda, const Target& target, Evaluator& evaluator) {
  Rewrite(lambda.body, [&](Expr* expr) {
    const bool is_printing =
        expr->kind == ExprKind::kBuiltin && target.builtins.at(expr->number).name == "snprint";
    return is_printing ? Evaluated(expr, evaluator, kForPrinting) : expr;
  });
}

void EvaluateCalls(Lambda& lambda, Evaluator& evaluator) {
  std::unordered_set<const Expr*> protected_forms;
  ForEach(*lambda.body, [&](Expr& expr) {
    if (expr.kind == ExprKind::kCatch) protected_forms.insert(expr.items[0]);
  });
  Rewrite(lambda.body, [&](Expr* expr) {
    switch (expr->kind) {
      case ExprKind::kInstruction:
      case ExprKind::kBuiltin:
      case ExprKind::kCall:
      case ExprKind::kCallValue:
      case ExprKind::kIsKind:
      case ExprKind::kSame:
        break;
      default:
        return expr;
    }
    return protected_forms.contains(expr) ? expr : Evaluated(expr, evaluator, kForACall);
  });
}

}  // namespace hh::compiler
