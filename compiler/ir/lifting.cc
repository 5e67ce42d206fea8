#include "compiler/ir/lifting.h"

#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "compiler/ir/capture_budget.h"
#include "compiler/ir/walk.h"

namespace hh::compiler {
namespace {

class Lifting {
 public:
  explicit Lifting(Program& program) : program_(program), budget_(program) {}

  void Run() {
    for (Lambda& lambda : program_.lambdas) CollectUses(lambda, *lambda.body);
    // A function that refers to another must also capture what the other captures. The loop appends
    // to `found_` as it goes.
    for (std::size_t next = 0; next < found_.size();) {
      const auto [lambda, variable] = found_[next++];
      budget_.Charge(lambda->at, 1 + users_[lambda].size());
      for (Lambda* user : users_[lambda]) Capture(*user, variable);
    }
    for (Lambda& lambda : program_.lambdas) PassCaptures(lambda, *lambda.body);
    for (Lambda& lambda : program_.lambdas) RenameCaptures(lambda);
  }

 private:
  void Capture(Lambda& lambda, Variable* variable) {
    if (variable->owner == &lambda || !known_.emplace(&lambda, variable).second) return;
    lambda.captures.push_back(variable);
    found_.emplace_back(&lambda, variable);
  }

  void CollectUses(Lambda& lambda, const Expr& expr) {
    if (const auto* local = expr.TryAs<node::Local>()) Capture(lambda, local->variable);
    if (const auto* bind = expr.TryAs<node::Bind>()) not_yet_bound_.insert(bind->variable);
    if (const Lambda* function = FunctionOf(expr)) users_[function].push_back(&lambda);
    for (const Expr* child : expr.children()) CollectUses(lambda, *child);
  }

  // Appends the captured variables to each call and closure. It walks in the order of evaluation,
  // to know which of `lambda`'s own variables are bound at that point.
  void PassCaptures(const Lambda& lambda, Expr& expr) {
    for (Expr* child : expr.children()) PassCaptures(lambda, *child);
    if (const auto* bind = expr.TryAs<node::Bind>()) not_yet_bound_.erase(bind->variable);
    const Lambda* function = FunctionOf(expr);
    if (function == nullptr) return;
    Exprs& inputs =
        expr.Is<node::Call>() ? expr.As<node::Call>().arguments : expr.As<node::Closure>().captures;
    for (Variable* variable : function->captures) {
      const bool is_early = variable->owner == &lambda && not_yet_bound_.contains(variable);
      if (is_early) may_be_unset_.insert(variable);
      Expr* passed =
          is_early ? program_.Add(expr.at, node::Unset{}) : program_.Local(expr.at, variable);
      passed_captures_.insert(passed);
      inputs.push_back(passed);
    }
  }

  // Replaces the outer variables that `lambda` captures by new variables of its own.
  void RenameCaptures(Lambda& lambda) {
    Renaming renamed;
    for (Variable*& variable : lambda.captures) {
      const Variable* outer = variable;
      variable = renamed[outer] = program_.NewVariable(&lambda);
    }
    if (!renamed.empty()) lambda.body = Renamed(lambda.body, renamed);
  }

  Expr* Renamed(Expr* expr, const Renaming& renamed) {
    for (Expr*& child : expr->children()) child = Renamed(child, renamed);
    const auto found = renamed.find(VariableOf(*expr));
    if (found == renamed.end()) return expr;
    SetVariable(*expr, found->second);
    // Passing an unset variable on to another function is no error. Only using it is.
    const bool needs_check =
        may_be_unset_.contains(found->first) && !passed_captures_.contains(expr);
    return needs_check ? program_.Add(expr->at, node::Primitive{PrimitiveOp::kCheckSet, {expr}})
                       : expr;
  }

  Program& program_;
  CaptureBudget budget_;
  std::unordered_map<const Lambda*, std::vector<Lambda*>> users_;
  std::set<std::pair<const Lambda*, const Variable*>> known_;
  std::vector<std::pair<const Lambda*, Variable*>> found_;
  std::unordered_set<const Variable*> not_yet_bound_;
  // The variables that may be passed to a local function before their `set` has run.
  std::unordered_set<const Variable*> may_be_unset_;
  std::unordered_set<const Expr*> passed_captures_;
};

}  // namespace

void Lift(Program& program) { Lifting(program).Run(); }

}  // namespace hh::compiler
