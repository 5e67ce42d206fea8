// An expression is shared only from a place where it is the first thing to be evaluated, so an
// error that it raises comes no earlier than before.
#include <algorithm>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

// Below this it is as quick to compute again as to keep.
constexpr std::size_t kSmallestShared = 4;
constexpr std::size_t kLargestShared = 30;
// How many expressions are looked at for repeats, which keeps the pass linear.
constexpr std::size_t kRepeatSearchBudget = 300;
// For one function. Each takes a slot for the rest of its sequence.
constexpr int kMaxShared = 100;

// It gives the same value each time, and no new object that `eq?` could tell from another.
bool IsRepeatable(const Expr* expr) {
  const bool is_part = expr->kind == ExprKind::kInstruction &&
                       (expr->op == Op::kCar || expr->op == Op::kCdr || expr->op == Op::kField);
  return IsTrivial(expr) || ((is_part || expr->kind == ExprKind::kArithmetic) &&
                             std::all_of(expr->items.begin(), expr->items.end(), IsRepeatable));
}

void FindRepeats(Expr*& expr, const Expr& model, std::size_t& budget,
                 std::vector<Expr**>& repeats) {
  if (budget == 0) return;
  --budget;
  if (AreEqual(*expr, model)) return repeats.push_back(&expr);
  for (Expr*& item : expr->items) {
    if (budget > 0) FindRepeats(item, model, budget, repeats);
  }
}

// The expressions on the way to the first operation, outermost first.
std::vector<Expr*> LeadingExpressions(Expr* expr) {
  std::vector<Expr*> found;
  while (expr != nullptr && found.size() < kLargestShared) {
    found.push_back(expr);
    const auto leading = std::span(expr->items).first(CountLeadingChildren(*expr));
    const auto next = std::find_if_not(leading.begin(), leading.end(), IsTrivial);
    expr = next == leading.end() ? nullptr : *next;
  }
  return found;
}

class Sharing {
 public:
  Sharing(Program& program, Lambda& lambda) : program_(program), lambda_(lambda) {}

  void Visit(Expr*& expr) {
    std::vector<Expr*> items = expr->kind == ExprKind::kSequence ? expr->items : std::vector{expr};
    std::vector<Expr*> with_binds;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (Expr* bind = Share(std::span(items).subspan(i))) with_binds.push_back(bind);
      if (items[i]->kind == ExprKind::kSequence) {
        Visit(items[i]);
      } else {
        for (Expr*& item :
             std::span(items[i]->items).subspan(items[i]->kind == ExprKind::kCatch ? 1 : 0))
          Visit(item);
      }
      with_binds.push_back(items[i]);
    }
    if (with_binds.size() > 1)
      expr = program_.Add({ExprKind::kSequence, expr->at, std::move(with_binds)});
  }

 private:
  // Returns a binding to put ahead of `items`, if the first starts with something that recurs.
  Expr* Share(std::span<Expr*> items) {
    if (shared_ == kMaxShared) return nullptr;
    for (Expr* candidate : LeadingExpressions(items[0])) {
      const std::size_t size = CountNodes(*candidate, kLargestShared);
      if (size < kSmallestShared || size > kLargestShared || !IsRepeatable(candidate)) continue;
      std::vector<Expr**> repeats;
      std::size_t budget = kRepeatSearchBudget;
      for (std::size_t i = 0; i < items.size() && budget > 0; ++i)
        FindRepeats(items[i], *candidate, budget, repeats);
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
