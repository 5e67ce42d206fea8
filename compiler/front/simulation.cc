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
std::vector<Unit*> UnitsOfImagesThatUse(Program& program, const MentionGraph& graph,
                                        std::string_view name) {
  const LambdaSet uses = graph.Reaching(*LibraryFunction(program, name).lambda);
  // A test's image also runs the statements above it, and may call what they have set.
  std::vector<const Unit*> roots;
  std::vector<const Unit*> statements;
  bool statement_uses = false;
  for (const Unit& unit : program.units) {
    if (unit.role == Unit::Role::kStatement) {
      statements.push_back(&unit);
      statement_uses |= uses[unit.lambda->id];
    } else if (unit.test && (statement_uses || uses[unit.lambda->id])) {
      roots.push_back(&unit);
    }
  }
  if (roots.empty() && !statement_uses) return {};
  roots.insert(roots.end(), statements.begin(), statements.end());
  const auto reached = UnitsUsedBy(program, std::move(roots));
  std::vector<Unit*> units;
  for (Unit& unit : program.units) {
    if (reached.contains(&unit)) units.push_back(&unit);
  }
  return units;
}

// Makes calls of one of the library's functions, which need no builtin that a target could lack.
class LibraryCall {
 public:
  LibraryCall(Program& program, std::string_view name)
      : program_(program), callee_(LibraryFunction(program, name)) {}

  Expr* From(Unit& unit, Position at, Exprs arguments = {}) const {
    unit.uses.push_back({&callee_, nullptr});
    return program_.Add({.kind = ExprKind::kCall,
                         .at = at,
                         .items = std::move(arguments),
                         .lambda = callee_.lambda});
  }

 private:
  Program& program_;
  const Unit& callee_;
};

bool Holds(Expr& expr, const std::function<bool(const Expr&)>& is_wanted) {
  return is_wanted(expr) || std::any_of(expr.items.begin(), expr.items.end(),
                                        [&](Expr* item) { return Holds(*item, is_wanted); });
}

// Time passes in the box only within a call.
bool HoldsCall(Expr& expr) {
  return Holds(expr, [](const Expr& part) {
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
LambdaSet Ending(const MentionGraph& graph, const Checks& checks) {
  return graph.Smallest([&](const Lambda& lambda, const LambdaSet& so_far) {
    return MayReturn(*lambda.body, so_far, checks) ||
           Holds(*lambda.body, [](const Expr& expr) { return expr.kind == ExprKind::kThrow; });
  });
}

// The loops that do neither, and all that they use.
LambdaSet PartsOfEndlessLoops(const Program& program, const MentionGraph& graph,
                              const LambdaSet& ending) {
  // A function that only leads to such a loop does not end either, but no cycle leads to it.
  const LambdaSet outside = graph.Smallest([&](const Lambda& lambda, const LambdaSet& so_far) {
    const std::vector<Lambda*>& users = graph.Users(lambda);
    return ending[lambda.id] || std::all_of(users.begin(), users.end(),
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
  CheckCounter(Program& program, const Checks& checks, const LambdaSet& ending)
      : program_(program),
        checks_(checks),
        ending_(ending),
        owe_(program, "$owe-check"),
        pay_(program, "$pay-check") {}

  void AddTo(Unit& unit, Lambda& lambda) {
    unit_ = &unit;
    lambda_ = &lambda;
    Visit(*lambda.body);
  }

 private:
  bool HoldsCheck(Expr* expr) const {
    return Holds(*expr, [&](const Expr& part) { return checks_.LeadsToCheck(part); });
  }

  // How many of its items have all run before the last check that `expr` leads to.
  std::size_t ItemsBeforeCheck(const Expr& expr) const {
    const Exprs& items = expr.items;
    if (checks_.LeadsToCheck(expr)) return items.size();
    const auto last =
        std::find_if(items.rbegin(), items.rend(), [&](Expr* item) { return HoldsCheck(item); });
    if (last == items.rend() || expr.kind == ExprKind::kCatch) return 0;
    const std::size_t index = items.rend() - last - 1;
    return expr.kind == ExprKind::kIf ? std::min<std::size_t>(index, 1) : index;
  }

  // Such as `for-each` of a function that checks. It owes a check until it returns. Only a test's
  // unnamed functions are looked at, since they cannot be recursive.
  bool HandsOverCheck(const Expr& expr) const {
    if (expr.kind != ExprKind::kCall || !ending_[expr.lambda->id]) return false;
    if (lambda_->test.empty() || !(lambda_->name == "fn" || lambda_->is_thread)) return false;
    return std::any_of(expr.items.begin(), expr.items.end(), [&](const Expr* item) {
      return item->kind == ExprKind::kClosure && checks_.LeadsToCheck(*item);
    });
  }

  void Visit(Expr& expr) {
    if (HandsOverCheck(expr)) {
      expr = *Counted(program_.Add(expr));
      return;
    }
    Exprs& items = expr.items;
    const auto rest = items.begin() + static_cast<std::ptrdiff_t>(ItemsBeforeCheck(expr));
    std::for_each(rest, items.end(), [&](Expr* item) { Visit(*item); });
    if (expr.kind != ExprKind::kSequence) {
      std::transform(items.begin(), rest, items.begin(),
                     [&](Expr* item) { return HoldsCall(*item) ? Counted(item) : item; });
    } else if (std::any_of(items.begin(), rest, [](Expr* item) { return HoldsCall(*item); })) {
      items.insert(rest, pay_.From(*unit_, expr.at));
      items.insert(items.begin(), owe_.From(*unit_, expr.at));
    }
  }

  Expr* Counted(Expr* expr) {
    const Position at = expr->at;
    Variable* value = program_.NewVariable(lambda_);
    return program_.Add({ExprKind::kSequence,
                         at,
                         {owe_.From(*unit_, at), program_.Bind(value, expr), pay_.From(*unit_, at),
                          program_.Local(at, value)}});
  }

  Program& program_;
  const Checks& checks_;
  const LambdaSet& ending_;
  LibraryCall owe_;
  LibraryCall pay_;
  Unit* unit_ = nullptr;
  Lambda* lambda_ = nullptr;
};

}  // namespace

void CloseBoxesInHandlers(Program& program, const MentionGraph& graph) {
  const LibraryCall current_box(program, "$current-box");
  const LibraryCall back_to_box(program, "$back-to-box");
  for (Unit* unit : UnitsOfImagesThatUse(program, graph, "simulate-fold")) {
    if (unit->origin != Origin::kProgram && !unit->test) continue;
    for (Lambda* lambda : graph.PartsOf(*unit)) {
      Rewrite(lambda->body, [&](Expr* expr) {
        if (expr->kind != ExprKind::kCatch) return expr;
        const Position at = expr->at;
        Variable* box = program.NewVariable(lambda);
        Expr* back = back_to_box.From(*unit, at, {program.Local(at, box)});
        expr->items[1] = program.Add({ExprKind::kSequence, at, {back, expr->items[1]}});
        return program.Add(
            {ExprKind::kSequence, at, {program.Bind(box, current_box.From(*unit, at)), expr}});
      });
    }
  }
}

void CountOwedChecks(Program& program, const MentionGraph& graph, const Checks& checks) {
  const std::vector<Unit*> units = UnitsOfImagesThatUse(program, graph, "$open-box");
  if (units.empty()) return;
  // A test's own top level is outside the box, unless this has put it there.
  const std::vector<Unit*> from_here = UnitsOfImagesThatUse(program, graph, "simulate-from-here");
  const std::set<const Unit*> boxed(from_here.begin(), from_here.end());
  const LambdaSet ending = Ending(graph, checks);
  const LambdaSet endless = PartsOfEndlessLoops(program, graph, ending);
  CheckCounter counter(program, checks, ending);
  for (Unit* unit : units) {
    const bool is_outside = unit->test && !boxed.contains(unit);
    for (Lambda* lambda : graph.PartsOf(*unit)) {
      if (!endless[lambda->id] && !(is_outside && lambda == unit->lambda))
        counter.AddTo(*unit, *lambda);
    }
  }
}

}  // namespace hh::compiler
