#include "compiler/optimiser/optimiser.h"

#include <map>
#include <sstream>

#include "compiler/ir/dependencies.h"
#include "compiler/optimiser/evaluation.h"
#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

constexpr int kRounds = 3;

}  // namespace

std::optional<Passes> Passes::Named(std::string_view names) {
  Passes passes;
  const std::map<std::string, bool*> switches{
      {"inline", &passes.inlining},       {"fold", &passes.folding},
      {"propagate", &passes.propagation}, {"evaluate", &passes.evaluation},
      {"share", &passes.sharing},         {"prune", &passes.pruning},
      {"outline", &passes.outlining}};
  std::istringstream list{std::string(names)};
  for (std::string name; std::getline(list, name, ',');) {
    if (!switches.contains(name)) return std::nullopt;
    *switches.at(name) = true;
  }
  return passes;
}

LiveCode::LiveCode(Program& program) : reachability(program) {
  std::vector<const TopLevel*> roots;
  for (const TopLevel& top_level : program.top_levels) {
    if (top_level.role == TopLevel::Role::kStatement || top_level.role == TopLevel::Role::kTest)
      roots.push_back(&top_level);
  }
  const auto used = TopLevelsUsedBy(program, std::move(roots));
  for (const TopLevel& top_level : program.top_levels) {
    if (top_level.role == TopLevel::Role::kFunction || !used.contains(&top_level)) continue;
    statements.push_back(top_level.lambda);
    const std::vector<Lambda*> found = reachability.From(*top_level.lambda);
    lambdas.insert(lambdas.end(), found.begin(), found.end());
  }
}

void Optimise(Program& program, const Target& target, const Passes& passes) {
  Evaluator evaluator(program, target, passes.in_rom);
  if (passes.evaluation) PrecomputeGlobals(program, evaluator);
  const auto simplify = [&](Lambda& lambda) {
    if (passes.propagation) PropagateLocals(program, lambda);
    if (passes.folding) Fold(program, lambda);
    if (passes.folding) EvaluatePrinting(lambda, evaluator);
    if (passes.evaluation) EvaluateCalls(lambda, evaluator);
    if (passes.pruning) Prune(lambda);
  };
  for (int round = 0; round < kRounds; ++round) {
    if (passes.propagation) PropagateArguments(program);
    const LiveCode live(program);
    Inliner inliner(program, live, passes.outlining);
    for (Lambda* lambda : live.lambdas) {
      simplify(*lambda);
      if (passes.inlining && inliner.InlineInto(*lambda)) simplify(*lambda);
    }
  }
  for (Lambda* lambda : LiveCode(program).lambdas) {
    simplify(*lambda);
    if (passes.sharing) ShareSubexpressions(program, *lambda);
  }
  if (passes.outlining) Outline(program);
}

}  // namespace hh::compiler
