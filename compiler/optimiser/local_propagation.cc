#include <algorithm>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

// Forwarding nests expressions, and later passes recurse over them.
constexpr std::size_t kLargestForwarded = 100;
// How many expressions are looked at for a variable's use, which keeps the pass linear.
constexpr std::size_t kSearchBudget = 300;

class LocalPropagation {
 public:
  explicit LocalPropagation(Program& program) : program_(program) {}

  void Run(Lambda& lambda) {
    Rewrite(lambda.body, [&](Expr* expr) { return Substitute(expr); });
    ForEach(*lambda.body, [&](Expr& expr) {
      if (expr.kind == ExprKind::kLocal) ++uses_[expr.variable];
    });
    Rewrite(lambda.body,
            [&](Expr* expr) { return expr->kind == ExprKind::kSequence ? Forward(expr) : expr; });
  }

 private:
  Expr* Substitute(Expr* expr) {
    if (expr->kind == ExprKind::kBind) {
      values_[expr->variable] = expr->items[0];
      return IsTrivial(expr->items[0]) ? expr->items[0] : expr;
    }
    if (expr->kind == ExprKind::kCallValue) return CallDirectly(expr);
    const Expr* value = ValueOf(*expr);
    return value != nullptr && IsTrivial(value) ? program_.CopyTo(expr->at, *value) : expr;
  }

  const Expr* ValueOf(const Expr& expr) const {
    const auto found = values_.find(expr.variable);
    return expr.kind == ExprKind::kLocal && found != values_.end() ? found->second : nullptr;
  }

  Expr* CallDirectly(Expr* call) {
    const Expr* callee =
        call->items[0]->kind == ExprKind::kClosure ? call->items[0] : ValueOf(*call->items[0]);
    if (callee == nullptr || callee->kind != ExprKind::kClosure || callee->lambda->has_rest ||
        callee->lambda->arity() != call->items.size() - 1 ||
        !std::all_of(callee->items.begin(), callee->items.end(), IsTrivial)) {
      return call;
    }
    std::vector<Expr*> inputs(call->items.begin() + 1, call->items.end());
    for (const Expr* capture : callee->items) inputs.push_back(program_.Add(*capture));
    return program_.Add({.kind = ExprKind::kCall,
                         .at = call->at,
                         .items = std::move(inputs),
                         .lambda = callee->lambda});
  }

  // Where `expr` reads `variable`, if nothing but trivial expressions is evaluated before that.
  static Expr** FirstUse(Expr*& expr, const Variable* variable, std::size_t& budget) {
    if (expr->kind == ExprKind::kLocal) return expr->variable == variable ? &expr : nullptr;
    for (Expr*& item : std::span(expr->items).first(CountLeadingChildren(*expr))) {
      if (budget == 0) break;
      --budget;
      Expr** use = FirstUse(item, variable, budget);
      if (use != nullptr || !IsTrivial(item)) return use;
    }
    return nullptr;
  }

  // From the last to the first, so that several arguments keep their order.
  Expr* Forward(Expr* sequence) {
    std::vector<Expr*> kept{sequence->items.back()};
    for (std::size_t i = sequence->items.size() - 1; i-- > 0;) {
      Expr* item = sequence->items[i];
      if (IsTrivial(item)) continue;
      const bool may_move = item->kind == ExprKind::kBind && uses_[item->variable] == 1;
      std::size_t budget = kSearchBudget;
      Expr** use = may_move ? FirstUse(kept.back(), item->variable, budget) : nullptr;
      if (use != nullptr && Depth(kept.back(), use) < kLargestForwarded) {
        *use = item->items[0];
      } else {
        kept.push_back(item);
      }
    }
    sequence->items.assign(kept.rbegin(), kept.rend());
    return kept.size() == 1 ? kept[0] : sequence;
  }

  // Of the place that `FirstUse` found.
  static std::size_t Depth(Expr* const& expr, Expr* const* place) {
    for (Expr* const& item : expr->items) {
      if (&item == place) return 1;
      if (!IsTrivial(item)) return 1 + Depth(item, place);
    }
    return 0;
  }

  Program& program_;
  std::unordered_map<const Variable*, const Expr*> values_;
  std::unordered_map<const Variable*, int> uses_;
};

}  // namespace

void PropagateLocals(Program& program, Lambda& lambda) { LocalPropagation(program).Run(lambda); }

}  // namespace hh::compiler
