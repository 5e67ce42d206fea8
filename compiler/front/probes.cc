#include "compiler/front/probes.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/walk.h"
#include "vm/probe.h"

namespace hh::compiler {
namespace {

class Prober {
 public:
  Prober(Program& program, const Target& target)
      : program_(program),
        sleep_(
            static_cast<std::int32_t>(std::find_if(target.builtins.begin(), target.builtins.end(),
                                                   [](auto& it) { return it.name == "$sleep"; }) -
                                      target.builtins.begin())) {}

  std::vector<Probe> Run() {
    for (Lambda& lambda : program_.lambdas) {
      if (!lambda.test.empty() || lambda.at.source == nullptr || lambda.IsPartOfAnother()) continue;
      owner_ = &lambda;
      Position entry = lambda.at;
      entry.function = &lambda;
      const bool is_function = !lambda.name.empty();
      Visit(lambda.body, is_function ? entry.line() : 0);
      if (is_function) lambda.body = After(Add(Probe::Kind::kEntry, entry), lambda.body);
    }
    return std::move(probes_);
  }

 private:
  Expr* Add(Probe::Kind kind, Position at) {
    const std::uint32_t number =
        kProbe | (kind == Probe::Kind::kEntry ? kEntryProbe : 0) | probes_.size();
    probes_.push_back({kind, at});
    return program_.Add({ExprKind::kBuiltin,
                         at,
                         {program_.Integer(at, static_cast<std::int32_t>(number))},
                         Op::kBuiltin,
                         sleep_});
  }

  Expr* After(Expr* first, Expr* expr) {
    return program_.Add({ExprKind::kSequence, expr->at, {first, expr}});
  }

  // Replaces `value` by a variable, and returns what binds that.
  Expr* Bind(Expr*& value) {
    Expr* bind = program_.Bind(program_.NewVariable(owner_), value);
    value = program_.Local(value->at, bind->variable);
    return bind;
  }

  void Visit(Expr*& expr, std::size_t outer_line) {
    const Position at = expr->at;
    const bool is_form = expr->kind != ExprKind::kSequence && expr->kind != ExprKind::kBind;
    const std::size_t line = is_form ? at.line() : outer_line;
    std::vector<Expr*>& items = expr->items;
    if (expr->lambda != nullptr && expr->lambda->IsPartOfAnother()) {
      const Lambda* const outer = std::exchange(owner_, expr->lambda);
      Visit(expr->lambda->body, line);
      owner_ = outer;
      return;
    }
    for (Expr*& item : items) Visit(item, line);
    AddBranches(*expr);
    expr = Around(expr);
    if (line != outer_line) expr = After(Add(Probe::Kind::kLine, at), expr);
  }

  void AddBranches(Expr& expr) {
    std::vector<Expr*>& items = expr.items;
    if (expr.kind == ExprKind::kIf) {
      for (Expr*& arm : std::span(items).subspan(1))
        arm = After(Add(Probe::Kind::kArm, items[0]->at), arm);
    }
    for (std::size_t i = 1;
         (expr.kind == ExprKind::kAnd || expr.kind == ExprKind::kOr) && i < items.size(); ++i) {
      items[i - 1] = After(Add(Probe::Kind::kGuard, items[i]->at), items[i - 1]);
      items[i] = After(Add(Probe::Kind::kGuarded, items[i]->at), items[i]);
    }
  }

  Expr* Around(Expr* expr) {
    const Position at = expr->at;
    std::vector<Expr*> steps;
    if (expr->kind == ExprKind::kBuiltin && expr->number == sleep_) {
      // Whoever sleeps looks at the clock afterwards, so a shorter sleep does no harm.
      expr->items[0] = program_.Add({ExprKind::kArithmetic,
                                     at,
                                     {expr->items[0], program_.Integer(at, kProbe - 1)},
                                     Op::kAnd});
    } else if (expr->kind == ExprKind::kCall || expr->kind == ExprKind::kCallValue ||
               expr->op == Op::kApply) {
      for (Expr*& item : expr->items) {
        if (!IsTrivial(item)) steps.push_back(Bind(item));
      }
      steps.push_back(Add(Probe::Kind::kCall, at));
    } else if (expr->kind == ExprKind::kBuiltin || expr->kind == ExprKind::kClosure ||
               (expr->kind == ExprKind::kInstruction && HasNoEffect(*expr))) {
      steps = {Bind(expr), Add(Probe::Kind::kAllocation, at)};
    }
    if (steps.empty()) return expr;
    steps.push_back(expr);
    return program_.Add({ExprKind::kSequence, at, std::move(steps)});
  }

  Program& program_;
  std::int32_t sleep_;
  const Lambda* owner_ = nullptr;
  std::vector<Probe> probes_;
};

}  // namespace

std::vector<Probe> AddProbes(Program& program, const Target& target) {
  return Prober(program, target).Run();
}

}  // namespace hh::compiler
