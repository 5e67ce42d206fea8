#include "compiler/ir/lifting.h"

#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "compiler/ir/capture_budget.h"

namespace hh::compiler {
namespace {

class Lifting {
 public:
  explicit Lifting(Program& program) : program_(program), budget_(program) {}

  void Run() {
    for (Lambda& lambda : program_.lambdas) CollectUses(lambda, *lambda.body);
    // Whoever mentions a function needs what that function captures. `found_` grows meanwhile.
    for (std::size_t next = 0; next < found_.size();) {
      const auto [lambda, variable] = found_[next++];
      budget_.Charge(lambda->at, 1 + users_[lambda].size());
      for (Lambda* user : users_[lambda]) Capture(*user, variable);
    }
    for (Lambda& lambda : program_.lambdas) PassCaptures(lambda, *lambda.body);
    for (Lambda& lambda : program_.lambdas) RenameCaptures(lambda);
  }

 private:
  using Renaming = std::unordered_map<const Variable*, Variable*>;

  void Capture(Lambda& lambda, Variable* variable) {
    if (variable->owner == &lambda || !known_.emplace(&lambda, variable).second) return;
    lambda.captures.push_back(variable);
    found_.emplace_back(&lambda, variable);
  }

  void CollectUses(Lambda& lambda, const Expr& expr) {
    if (expr.kind == ExprKind::kLocal) Capture(lambda, expr.variable);
    if (expr.lambda != nullptr) users_[expr.lambda].push_back(&lambda);
    if (expr.kind == ExprKind::kBind) not_yet_bound_.insert(expr.variable);
    for (const Expr* item : expr.items) CollectUses(lambda, *item);
  }

  // Goes in the order of evaluation, to see which of `lambda`'s own variables are bound so far.
  void PassCaptures(const Lambda& lambda, Expr& expr) {
    for (Expr* item : expr.items) PassCaptures(lambda, *item);
    if (expr.kind == ExprKind::kBind) not_yet_bound_.erase(expr.variable);
    if (expr.lambda == nullptr) return;
    for (Variable* variable : expr.lambda->captures) {
      const bool is_early = variable->owner == &lambda && not_yet_bound_.contains(variable);
      if (is_early) may_be_unset_.insert(variable);
      Expr* passed =
          is_early ? program_.Add({ExprKind::kUnset, expr.at}) : program_.Local(expr.at, variable);
      passed_captures_.insert(passed);
      expr.items.push_back(passed);
    }
  }

  // Gives `lambda` variables of its own for what it captures.
  void RenameCaptures(Lambda& lambda) {
    Renaming renamed;
    for (Variable*& variable : lambda.captures) {
      const Variable* outer = variable;
      variable = renamed[outer] = program_.NewVariable(&lambda);
    }
    if (!renamed.empty()) lambda.body = Renamed(lambda.body, renamed);
  }

  Expr* Renamed(Expr* expr, const Renaming& renamed) {
    for (Expr*& item : expr->items) item = Renamed(item, renamed);
    const auto found = renamed.find(expr->variable);
    if (found == renamed.end()) return expr;
    expr->variable = found->second;
    const bool needs_check =
        may_be_unset_.contains(found->first) && !passed_captures_.contains(expr);
    return needs_check ? program_.Instruction(expr->at, Op::kCheckSet, {expr}) : expr;
  }

  Program& program_;
  CaptureBudget budget_;
  std::unordered_map<const Lambda*, std::vector<Lambda*>> users_;
  std::set<std::pair<const Lambda*, const Variable*>> known_;
  std::vector<std::pair<const Lambda*, Variable*>> found_;
  std::unordered_set<const Variable*> not_yet_bound_;
  // Those that a local function may be given before they are bound.
  std::unordered_set<const Variable*> may_be_unset_;
  std::unordered_set<const Expr*> passed_captures_;
};

}  // namespace

void Lift(Program& program) { Lifting(program).Run(); }

}  // namespace hh::compiler
