// An expression is shared only from a place where it is the first thing to be evaluated, so an
// error that it raises comes no earlier than before.
#include <algorithm>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

// A smaller expression is as quick to compute again as to keep in a variable.
constexpr std::size_t kSmallestShared = 4;
constexpr std::size_t kLargestShared = 30;
// How many expressions are looked at for repeats, which keeps the pass linear.
constexpr std::size_t kRepeatSearchBudget = 300;
// The limit for one function, since each shared value takes a slot for the rest of its sequence.
constexpr int kMaxShared = 100;

// Whether it gives the same value each time, and makes no new object that `eq?` could tell from
// another.
bool IsRepeatable(const Expr* expr) {
  if (IsTrivial(expr)) return true;
  const bool reads_field = expr->Is<node::Field>() || IsPrimitive(*expr, PrimitiveOp::kCar) ||
                           IsPrimitive(*expr, PrimitiveOp::kCdr);
  const ConstExprSpan operands = expr->children();
  return (reads_field || expr->Is<node::Arithmetic>()) &&
         std::all_of(operands.begin(), operands.end(), IsRepeatable);
}

void FindRepeats(Expr*& expr, const Expr& model, std::size_t& budget,
                 std::vector<Expr**>& repeats) {
  if (budget == 0) return;
  --budget;
  if (AreEqual(*expr, model)) return repeats.push_back(&expr);
  for (Expr*& child : expr->children()) {
    if (budget > 0) FindRepeats(child, model, budget, repeats);
  }
}

// Returns `expr` and the nested expressions whose evaluation it starts with, outermost first.
std::vector<Expr*> LeadingExpressions(Expr* expr) {
  std::vector<Expr*> found;
  while (expr != nullptr && found.size() < kLargestShared) {
    found.push_back(expr);
    const auto leading = expr->children().first(CountLeadingChildren(*expr));
    const auto next = std::find_if_not(leading.begin(), leading.end(), IsTrivial);
    expr = next == leading.end() ? nullptr : *next;
  }
  return found;
}

class Sharing {
 public:
  Sharing(Program& program, Lambda& lambda) : program_(program), lambda_(lambda) {}

  void Visit(Expr*& expr) {
    Exprs steps = expr->Is<node::Sequence>() ? expr->As<node::Sequence>().steps : Exprs{expr};
    Exprs with_binds;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (Expr* bind = Share(ExprSpan(steps).subspan(i))) with_binds.push_back(bind);
      if (steps[i]->Is<node::Sequence>()) {
        Visit(steps[i]);
      } else {
        for (Expr*& child : steps[i]->children()) {
          if (!IsCatchBody(*steps[i], child)) Visit(child);
        }
      }
      with_binds.push_back(steps[i]);
    }
    if (with_binds.size() > 1) expr = program_.Sequence(expr->at, std::move(with_binds));
  }

 private:
  // Returns a binding to put ahead of `steps`, if the first starts with something that recurs.
  Expr* Share(ExprSpan steps) {
    if (shared_ == kMaxShared) return nullptr;
    for (Expr* candidate : LeadingExpressions(steps[0])) {
      const std::size_t size = CountNodes(*candidate, kLargestShared);
      if (size < kSmallestShared || size > kLargestShared || !IsRepeatable(candidate)) continue;
      std::vector<Expr**> repeats;
      std::size_t budget = kRepeatSearchBudget;
      for (std::size_t i = 0; i < steps.size() && budget > 0; ++i)
        FindRepeats(steps[i], *candidate, budget, repeats);
      if (repeats.size() < 2) continue;
      ++shared_;
      Variable* variable = program_.NewVariable(&lambda_);
      for (Expr** repeat : repeats) *repeat = program_.Local((*repeat)->at, variable);
      return program_.Bind(variable, candidate);
    }
    return nullptr;
  }

  Program& program_;
  Lambda& lambda_;
  int shared_ = 0;
};

}  // namespace

void ShareSubexpressions(Program& program, Lambda& lambda) {
  Sharing(program, lambda).Visit(lambda.body);
}

}  // namespace hh::compiler
