#include "compiler/front/simulation.h"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/ir/dependencies.h"
#include "compiler/ir/walk.h"

namespace hh::compiler {
namespace {

using Exprs = std::vector<Expr*>;

// The units of the images that use the library's function `name`.
std::vector<TopLevel*> TopLevelsOfImagesThatUse(Program& program, const ReferenceGraph& graph,
                                                std::string_view name) {
  const LambdaSet uses = graph.Reaching(*LibraryFunction(program, name).lambda);
  // A test's image also runs the statements above it, and may call what they have set.
  std::vector<const TopLevel*> roots;
  std::vector<const TopLevel*> statements;
  bool statement_uses = false;
  for (const TopLevel& top_level : program.top_levels) {
    if (top_level.role == TopLevel::Role::kStatement) {
      statements.push_back(&top_level);
      statement_uses |= uses[top_level.lambda->id];
    } else if (top_level.test && (statement_uses || uses[top_level.lambda->id])) {
      roots.push_back(&top_level);
    }
  }
  if (roots.empty() && !statement_uses) return {};
  roots.insert(roots.end(), statements.begin(), statements.end());
  const auto reached = TopLevelsUsedBy(program, std::move(roots));
  std::vector<TopLevel*> top_levels;
  for (TopLevel& top_level : program.top_levels) {
    if (reached.contains(&top_level)) top_levels.push_back(&top_level);
  }
  return top_levels;
}

// Makes calls of one of the library's functions, which need no builtin that a target could lack.
class LibraryCall {
 public:
  LibraryCall(Program& program, std::string_view name)
      : program_(program), callee_(LibraryFunction(program, name)) {}

  Expr* From(TopLevel& top_level, Position at, Exprs arguments = {}) const {
    top_level.uses.push_back({&callee_, nullptr});
    return program_.Add({.kind = ExprKind::kCall,
                         .at = at,
                         .items = std::move(arguments),
                         .lambda = callee_.lambda});
  }

 private:
  Program& program_;
  const TopLevel& callee_;
};

bool Contains(Expr& expr, const std::function<bool(const Expr&)>& is_wanted) {
  return is_wanted(expr) || std::any_of(expr.items.begin(), expr.items.end(),
                                        [&](Expr* item) { return Contains(*item, is_wanted); });
}

// Time passes in the box only within a call.
bool ContainsCall(Expr& expr) {
  return Contains(expr, [](const Expr& part) {
    return part.kind == ExprKind::kCall || part.kind == ExprKind::kCallValue ||
           part.op == Op::kApply;
  });
}

bool MayReturn(const Expr& expr, const LambdaSet& returning, const Checks& checks) {
  const auto may_return = [&](const Expr* item) { return MayReturn(*item, returning, checks); };
  if (checks.IsPanic(expr)) return false;
  switch (expr.kind) {
    case ExprKind::kIf:
      return may_return(expr.items[0]) && (may_return(expr.items[1]) || may_return(expr.items[2]));
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return may_return(expr.items[0]);
    case ExprKind::kCatch:
      return true;
    default:
      return (expr.kind != ExprKind::kCall || returning[expr.lambda->id]) &&
             std::all_of(expr.items.begin(), expr.items.end(), may_return);
  }
}

// The functions that may return or throw.
LambdaSet TerminatingFunctions(const ReferenceGraph& graph, const Checks& checks) {
  return graph.LeastFixedPoint([&](const Lambda& lambda, const LambdaSet& so_far) {
    return MayReturn(*lambda.body, so_far, checks) ||
           Contains(*lambda.body, [](const Expr& expr) { return expr.kind == ExprKind::kThrow; });
  });
}

// The loops that do neither, and all that they use.
LambdaSet PartsOfEndlessLoops(const Program& program, const ReferenceGraph& graph,
                              const LambdaSet& terminating) {
  // A function that only leads to such a loop does not end either, but no cycle leads to it.
  const LambdaSet outside =
      graph.LeastFixedPoint([&](const Lambda& lambda, const LambdaSet& so_far) {
        const std::vector<Lambda*>& users = graph.Users(lambda);
        return terminating[lambda.id] ||
               std::all_of(users.begin(), users.end(),
                           [&](const Lambda* user) { return so_far[user->id]; });
      });
  std::vector<const Lambda*> loops;
  for (const Lambda& lambda : program.lambdas) {
    if (!outside[lambda.id]) loops.push_back(&lambda);
  }
  return graph.ReachedFrom(std::move(loops));
}

// Puts ($owe-check) and ($pay-check) around the calls that stand between the program and a check.
// No recursion goes through such a call in tail position, so loops still take no stack.
class CheckCounter {
 public:
  CheckCounter(Program& program, const Checks& checks, const LambdaSet& terminating)
      : program_(program),
        checks_(checks),
        terminating_(terminating),
        owe_(program, "$owe-check"),
        pay_(program, "$pay-check") {}

  void AddTo(TopLevel& top_level, Lambda& lambda) {
    top_level_ = &top_level;
    lambda_ = &lambda;
    Visit(*lambda.body);
  }

 private:
  bool ContainsCheck(Expr* expr) const {
    return Contains(*expr, [&](const Expr& part) { return checks_.LeadsToCheck(part); });
  }

  // How many of its items have all run before the last check that `expr` leads to.
  std::size_t ChildrenBeforeCheck(const Expr& expr) const {
    const Exprs& items = expr.items;
    if (checks_.LeadsToCheck(expr)) return items.size();
    const auto last =
        std::find_if(items.rbegin(), items.rend(), [&](Expr* item) { return ContainsCheck(item); });
    if (last == items.rend() || expr.kind == ExprKind::kCatch) return 0;
    const std::size_t index = items.rend() - last - 1;
    return expr.kind == ExprKind::kIf ? std::min<std::size_t>(index, 1) : index;
  }

  // Such as `for-each` of a function that checks. It owes a check until it returns. Only a test's
  // unnamed functions are looked at, since they cannot be recursive.
  bool PassesCheckingFunction(const Expr& expr) const {
    if (expr.kind != ExprKind::kCall || !terminating_[expr.lambda->id]) return false;
    if (lambda_->test.empty() || !(lambda_->name == "fn" || lambda_->is_thread)) return false;
    return std::any_of(expr.items.begin(), expr.items.end(), [&](const Expr* item) {
      return item->kind == ExprKind::kClosure && checks_.LeadsToCheck(*item);
    });
  }

  void Visit(Expr& expr) {
    if (PassesCheckingFunction(expr)) {
      expr = *Counted(program_.Add(expr));
      return;
    }
    Exprs& items = expr.items;
    const auto rest = items.begin() + static_cast<std::ptrdiff_t>(ChildrenBeforeCheck(expr));
    std::for_each(rest, items.end(), [&](Expr* item) { Visit(*item); });
    if (expr.kind != ExprKind::kSequence) {
      std::transform(items.begin(), rest, items.begin(),
                     [&](Expr* item) { return ContainsCall(*item) ? Counted(item) : item; });
    } else if (std::any_of(items.begin(), rest, [](Expr* item) { return ContainsCall(*item); })) {
      items.insert(rest, pay_.From(*top_level_, expr.at));
      items.insert(items.begin(), owe_.From(*top_level_, expr.at));
    }
  }

  Expr* Counted(Expr* expr) {
    const Position at = expr->at;
    Variable* value = program_.NewVariable(lambda_);
    return program_.Add({ExprKind::kSequence,
                         at,
                         {owe_.From(*top_level_, at), program_.Bind(value, expr),
                          pay_.From(*top_level_, at), program_.Local(at, value)}});
  }

  Program& program_;
  const Checks& checks_;
  const LambdaSet& terminating_;
  LibraryCall owe_;
  LibraryCall pay_;
  TopLevel* top_level_ = nullptr;
  Lambda* lambda_ = nullptr;
};

}  // namespace

void CloseBoxesInHandlers(Program& program, const ReferenceGraph& graph) {
  const LibraryCall current_box(program, "$current-box");
  const LibraryCall back_to_box(program, "$back-to-box");
  for (TopLevel* top_level : TopLevelsOfImagesThatUse(program, graph, "simulate-fold")) {
    if (top_level->origin != Origin::kProgram && !top_level->test) continue;
    for (Lambda* lambda : graph.PartsOf(*top_level)) {
      Rewrite(lambda->body, [&](Expr* expr) {
        if (expr->kind != ExprKind::kCatch) return expr;
        const Position at = expr->at;
        Variable* box = program.NewVariable(lambda);
        Expr* back = back_to_box.From(*top_level, at, {program.Local(at, box)});
        expr->items[1] = program.Add({ExprKind::kSequence, at, {back, expr->items[1]}});
        return program.Add(
            {ExprKind::kSequence, at, {program.Bind(box, current_box.From(*top_level, at)), expr}});
      });
    }
  }
}

void CountPendingChecks(Program& program, const ReferenceGraph& graph, const Checks& checks) {
  const std::vector<TopLevel*> top_levels = TopLevelsOfImagesThatUse(program, graph, "$open-box");
  if (top_levels.empty()) return;
  // A test's own top level is outside the box, unless this has put it there.
  const std::vector<TopLevel*> from_here =
      TopLevelsOfImagesThatUse(program, graph, "simulate-from-here");
  const std::set<const TopLevel*> boxed(from_here.begin(), from_here.end());
  const LambdaSet terminating = TerminatingFunctions(graph, checks);
  const LambdaSet endless = PartsOfEndlessLoops(program, graph, terminating);
  CheckCounter counter(program, checks, terminating);
  for (TopLevel* top_level : top_levels) {
    const bool is_outside = top_level->test && !boxed.contains(top_level);
    for (Lambda* lambda : graph.PartsOf(*top_level)) {
      if (!endless[lambda->id] && !(is_outside && lambda == top_level->lambda))
        counter.AddTo(*top_level, *lambda);
    }
  }
}

}  // namespace hh::compiler
