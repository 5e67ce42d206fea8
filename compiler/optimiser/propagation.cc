#include <algorithm>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

// Forwarding nests expressions, and later passes recurse over them.
constexpr std::size_t kLargestForwarded = 100;
// How many expressions are looked at for a variable's use, which keeps the pass linear.
constexpr std::size_t kReach = 300;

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
  static Expr** FirstUse(Expr*& expr, const Variable* variable, std::size_t& reach) {
    if (expr->kind == ExprKind::kLocal) return expr->variable == variable ? &expr : nullptr;
    for (Expr*& item : std::span(expr->items).first(LeadingItems(*expr))) {
      if (reach == 0) break;
      --reach;
      Expr** use = FirstUse(item, variable, reach);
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
      std::size_t reach = kReach;
      Expr** use = may_move ? FirstUse(kept.back(), item->variable, reach) : nullptr;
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

// Assumes that each parameter is constant until a call shows otherwise, so that functions which
// only hand one on to each other are seen through.
class ArgumentPropagation {
 public:
  explicit ArgumentPropagation(Program& program)
      : program_(program), survey_(program), facts_(program.variables.size()) {}

  void Run() {
    for (const Lambda* lambda : survey_.lambdas) {
      if (survey_.reachability.Escapes(lambda)) continue;
      for (const Variable* input : lambda->Inputs()) facts_[input->id].is_followed = true;
    }
    ForEachCall([&](Expr& call) {
      const std::vector<Variable*> inputs = call.lambda->Inputs();
      for (std::size_t i = 0; i < inputs.size() && facts_[inputs[i]->id].is_followed; ++i) {
        const Expr* argument = call.items[i];
        Fact& fact = facts_[inputs[i]->id];
        if (argument->kind == ExprKind::kLocal && facts_[argument->variable->id].is_followed) {
          facts_[argument->variable->id].passed_to.push_back(&fact);
        } else {
          Meet(fact, argument);
        }
      }
    });
    while (!changed_.empty()) {
      const Fact* fact = changed_.back();
      changed_.pop_back();
      for (Fact* next : fact->passed_to) Meet(*next, fact->value);
    }
    Remove();
  }

 private:
  struct Fact {
    bool is_followed = false;     // A parameter of a function whose every call is known.
    const Expr* value = nullptr;  // If it is not a constant, the parameter varies.
    std::vector<Fact*> passed_to;
  };

  void ForEachCall(const std::function<void(Expr&)>& visit) {
    for (const Lambda* lambda : survey_.lambdas) {
      ForEach(*lambda->body, [&](Expr& expr) {
        if (expr.kind == ExprKind::kCall) visit(expr);
      });
    }
  }

  void Meet(Fact& fact, const Expr* value) {
    if (fact.value != nullptr && (!IsConstant(fact.value) || AreAlike(*fact.value, *value))) return;
    fact.value = fact.value == nullptr ? value : &varies_;
    changed_.push_back(&fact);
  }

  const Expr* ConstantOf(const Variable* input) const {
    const Expr* value = facts_[input->id].value;
    return value != nullptr && IsConstant(value) ? value : nullptr;
  }

  void Remove() {
    ForEachCall([&](Expr& call) {
      std::size_t kept = 0;
      const std::vector<Variable*> inputs = call.lambda->Inputs();
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (ConstantOf(inputs[i]) == nullptr) call.items[kept++] = call.items[i];
      }
      call.items.resize(kept);
    });
    const auto is_constant = [&](const Variable* input) { return ConstantOf(input) != nullptr; };
    for (Lambda* lambda : survey_.lambdas) {
      Rewrite(lambda->body, [&](Expr* expr) {
        const Expr* value = expr->kind == ExprKind::kLocal ? ConstantOf(expr->variable) : nullptr;
        return value == nullptr ? expr : program_.CopyTo(expr->at, *value);
      });
      lambda->has_rest = lambda->has_rest && !is_constant(lambda->parameters.back());
      std::erase_if(lambda->parameters, is_constant);
      std::erase_if(lambda->captures, is_constant);
    }
  }

  Program& program_;
  const Survey survey_;
  const Expr varies_{ExprKind::kUnset, {}};
  std::vector<Fact> facts_;  // By `Variable::id`.
  std::vector<const Fact*> changed_;
};

}  // namespace

void PropagateLocals(Program& program, Lambda& lambda) { LocalPropagation(program).Run(lambda); }
void PropagateArguments(Program& program) { ArgumentPropagation(program).Run(); }

}  // namespace hh::compiler
