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
      if (const auto* local = expr.TryAs<node::Local>()) ++uses_[local->variable];
    });
    Rewrite(lambda.body,
            [&](Expr* expr) { return expr->Is<node::Sequence>() ? Forward(expr) : expr; });
  }

 private:
  // Replaces each variable whose value is trivial by that value.
  Expr* Substitute(Expr* expr) {
    if (const auto* bind = expr->TryAs<node::Bind>()) {
      values_[bind->variable] = bind->value;
      return IsTrivial(bind->value) ? bind->value : expr;
    }
    if (expr->Is<node::CallValue>()) return CallDirectly(expr);
    const Expr* value = ValueOf(*expr);
    return value != nullptr && IsTrivial(value) ? program_.CopyTo(expr->at, *value) : expr;
  }

  const Expr* ValueOf(const Expr& expr) const {
    const auto* local = expr.TryAs<node::Local>();
    const auto found = local != nullptr ? values_.find(local->variable) : values_.end();
    return found != values_.end() ? found->second : nullptr;
  }

  // Turns a call of a value into a direct call, if the value is known to be a certain closure.
  Expr* CallDirectly(Expr* expr) {
    const auto& call = expr->As<node::CallValue>();
    const Expr* function =
        call.function()->Is<node::Closure>() ? call.function() : ValueOf(*call.function());
    const auto* closure = function != nullptr ? function->TryAs<node::Closure>() : nullptr;
    if (closure == nullptr || closure->lambda->has_rest ||
        closure->lambda->arity() != call.arguments().size() ||
        !std::all_of(closure->captures.begin(), closure->captures.end(), IsTrivial)) {
      return expr;
    }
    Exprs inputs(call.arguments().begin(), call.arguments().end());
    for (const Expr* capture : closure->captures) inputs.push_back(program_.Add(*capture));
    return program_.Call(expr->at, closure->lambda, std::move(inputs));
  }

  // Returns where `expr` reads `variable`, provided that only trivial expressions are evaluated
  // before that. Otherwise returns null.
  static Expr** FirstUse(Expr*& expr, const Variable* variable, std::size_t& budget) {
    if (const auto* local = expr->TryAs<node::Local>())
      return local->variable == variable ? &expr : nullptr;
    for (Expr*& child : expr->children().first(CountLeadingChildren(*expr))) {
      if (budget == 0) break;
      --budget;
      Expr** use = FirstUse(child, variable, budget);
      if (use != nullptr || !IsTrivial(child)) return use;
    }
    return nullptr;
  }

  // Moves the value of a variable to its only use, if that is the next thing to be evaluated. It
  // works from the last step to the first, so that several arguments of one call keep their order.
  Expr* Forward(Expr* sequence) {
    Exprs& steps = sequence->As<node::Sequence>().steps;
    Exprs kept{steps.back()};
    for (std::size_t i = steps.size() - 1; i-- > 0;) {
      Expr* step = steps[i];
      if (IsTrivial(step)) continue;
      const auto* bind = step->TryAs<node::Bind>();
      const bool may_move = bind != nullptr && uses_[bind->variable] == 1;
      std::size_t budget = kSearchBudget;
      Expr** use = may_move ? FirstUse(kept.back(), bind->variable, budget) : nullptr;
      if (use != nullptr && Depth(*kept.back(), use) < kLargestForwarded) {
        *use = bind->value;
      } else {
        kept.push_back(step);
      }
    }
    steps.assign(kept.rbegin(), kept.rend());
    return kept.size() == 1 ? kept[0] : sequence;
  }

  // Returns how far below `expr` the `use` that `FirstUse` found is.
  static std::size_t Depth(const Expr& expr, Expr* const* use) {
    for (Expr* const& child : expr.children()) {
      if (&child == use) return 1;
      if (!IsTrivial(child)) return 1 + Depth(*child, use);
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
