#include <algorithm>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

class Pruning {
 public:
  explicit Pruning(Lambda& lambda) {
    ForEach(*lambda.body, [&](Expr& expr) {
      if (expr.kind == ExprKind::kLocal) ++uses_[expr.variable];
    });
  }

  // From the last to the first, so that what only a removed item used goes too.
  Expr* Sequence(Expr* sequence) {
    Expr* last = sequence->items.back();
    std::vector<Expr*> kept{last};
    if (last->kind == ExprKind::kSequence) kept.assign(last->items.rbegin(), last->items.rend());
    for (std::size_t i = sequence->items.size() - 1; i-- > 0;)
      KeepEffects(sequence->items[i], kept);
    sequence->items.assign(kept.rbegin(), kept.rend());
    return kept.size() == 1 ? kept[0] : sequence;
  }

 private:
  void KeepEffects(Expr* expr, std::vector<Expr*>& kept) {
    if (expr->kind == ExprKind::kBind ? uses_[expr->variable] > 0 : !HasNoEffect(*expr)) {
      kept.push_back(expr);
      return;
    }
    if (expr->kind == ExprKind::kLocal) --uses_[expr->variable];
    for (std::size_t i = expr->items.size(); i-- > 0;) KeepEffects(expr->items[i], kept);
  }

  std::unordered_map<const Variable*, int> uses_;
};

}  // namespace

void Prune(Lambda& lambda) {
  Pruning pruning(lambda);
  Rewrite(lambda.body, [&](Expr* expr) {
    return expr->kind == ExprKind::kSequence ? pruning.Sequence(expr) : expr;
  });
}

}  // namespace hh::compiler
