#include "compiler/front/probes.h"

#include <utility>

#include "compiler/ir/properties.h"
#include "vm/probe.h"

namespace hh::compiler {
namespace {

class Prober {
 public:
  Prober(Program& program, const Target& target)
      : program_(program), sleep_(&target.Builtin(BuiltinId::kSleep) - target.builtins.data()) {}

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
  // A probe is a call of `$sleep` with a special argument, as vm/probe.h describes.
  Expr* Add(Probe::Kind kind, Position at) {
    const std::uint32_t number =
        kProbe | (kind == Probe::Kind::kEntry ? kEntryProbe : 0) | probes_.size();
    probes_.push_back({kind, at});
    Expr* argument = program_.Integer(at, static_cast<std::int32_t>(number));
    return program_.Add(at, node::BuiltinCall{BuiltinId::kSleep, sleep_, {argument}});
  }

  Expr* After(Expr* first, Expr* expr) { return program_.Sequence(expr->at, {first, expr}); }

  // Replaces `value` by a new variable, and returns the `Bind` that sets the variable.
  Expr* Bind(Expr*& value) {
    Variable* variable = program_.NewVariable(owner_);
    Expr* bind = program_.Bind(variable, value);
    value = program_.Local(value->at, variable);
    return bind;
  }

  void Visit(Expr*& expr, std::size_t outer_line) {
    const Position at = expr->at;
    const bool is_form = !expr->Is<node::Sequence>() && !expr->Is<node::Bind>();
    const std::size_t line = is_form ? at.line() : outer_line;
    if (Lambda* inner = FunctionOf(*expr); inner != nullptr && inner->IsPartOfAnother()) {
      const Lambda* const outer = std::exchange(owner_, inner);
      Visit(inner->body, line);
      owner_ = outer;
      return;
    }
    for (Expr*& child : expr->children()) Visit(child, line);
    AddBranchProbes(*expr);
    expr = WithCallOrAllocationProbe(expr);
    if (line != outer_line) expr = After(Add(Probe::Kind::kLine, at), expr);
  }

  void AddBranchProbes(Expr& expr) {
    if (auto* branch = expr.TryAs<node::If>()) {
      const Position at = branch->condition()->at;
      branch->then() = After(Add(Probe::Kind::kArm, at), branch->then());
      branch->otherwise() = After(Add(Probe::Kind::kArm, at), branch->otherwise());
    } else if (auto* logical = expr.TryAs<node::Logical>()) {
      Exprs& operands = logical->operands;
      for (std::size_t i = 1; i < operands.size(); ++i) {
        operands[i - 1] = After(Add(Probe::Kind::kGuard, operands[i]->at), operands[i - 1]);
        operands[i] = After(Add(Probe::Kind::kGuarded, operands[i]->at), operands[i]);
      }
    }
  }

  Expr* WithCallOrAllocationProbe(Expr* expr) {
    const Position at = expr->at;
    Exprs steps;
    if (IsBuiltinCall(*expr, BuiltinId::kSleep)) {
      // A real sleep must not be taken for a probe, so its time is masked. That can only shorten
      // it, which does no harm: the library reads the clock after every sleep.
      Expr*& time = expr->As<node::BuiltinCall>().arguments.front();
      time = program_.Add(
          at, node::Arithmetic{ArithmeticOp::kAnd, {time, program_.Integer(at, kProbe - 1)}});
    } else if (IsAnyCall(*expr)) {
      for (Expr*& child : expr->children()) {
        if (!IsTrivial(child)) steps.push_back(Bind(child));
      }
      steps.push_back(Add(Probe::Kind::kCall, at));
    } else if (expr->Is<node::BuiltinCall>() || expr->Is<node::Closure>() ||
               (expr->Is<node::Primitive>() && HasNoEffect(*expr))) {
      steps = {Bind(expr), Add(Probe::Kind::kAllocation, at)};
    }
    if (steps.empty()) return expr;
    steps.push_back(expr);
    return program_.Sequence(at, std::move(steps));
  }

  Program& program_;
  std::uint8_t sleep_;  // The number of the builtin `$sleep`.
  const Lambda* owner_ = nullptr;
  std::vector<Probe> probes_;
};

}  // namespace

std::vector<Probe> AddProbes(Program& program, const Target& target) {
  return Prober(program, target).Run();
}

}  // namespace hh::compiler
