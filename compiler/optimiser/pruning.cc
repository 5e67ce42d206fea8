#include <algorithm>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

class Pruning {
 public:
  explicit Pruning(Lambda& lambda) {
    ForEach(*lambda.body, [&](Expr& expr) {
      if (const auto* local = expr.TryAs<node::Local>()) ++uses_[local->variable];
    });
  }

  // Works from the last step to the first, so that a variable is removed too if only removed steps
  // used it.
  Expr* Sequence(Expr* sequence) {
    Exprs& steps = sequence->As<node::Sequence>().steps;
    Exprs kept{steps.back()};  // In reverse order.
    if (const auto* inner = steps.back()->TryAs<node::Sequence>())
      kept.assign(inner->steps.rbegin(), inner->steps.rend());
    for (std::size_t i = steps.size() - 1; i-- > 0;) KeepEffects(steps[i], kept);
    steps.assign(kept.rbegin(), kept.rend());
    return kept.size() == 1 ? kept[0] : sequence;
  }

 private:
  // Appends the parts of `expr` that must be evaluated even though its value is not used.
  void KeepEffects(Expr* expr, Exprs& kept) {
    if (expr->Is<node::Bind>() ? uses_[VariableOf(*expr)] > 0 : !HasNoEffect(*expr)) {
      kept.push_back(expr);
      return;
    }
    if (const auto* local = expr->TryAs<node::Local>()) --uses_[local->variable];
    const ConstExprSpan children = expr->children();
    for (std::size_t i = children.size(); i-- > 0;) KeepEffects(children[i], kept);
  }

  std::unordered_map<const Variable*, int> uses_;
};

}  // namespace

void Prune(Lambda& lambda) {
  Pruning pruning(lambda);
  Rewrite(lambda.body,
          [&](Expr* expr) { return expr->Is<node::Sequence>() ? pruning.Sequence(expr) : expr; });
}

}  // namespace hh::compiler
