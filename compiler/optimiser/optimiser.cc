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

Survey::Survey(Program& program) : reachability(program) {
  std::vector<const Unit*> roots;
  for (const Unit& unit : program.units) {
    if (unit.role == Unit::Role::kStatement || unit.role == Unit::Role::kTest)
      roots.push_back(&unit);
  }
  const auto used = UnitsUsedBy(program, std::move(roots));
  for (const Unit& unit : program.units) {
    if (unit.role == Unit::Role::kFunction || !used.contains(&unit)) continue;
    statements.push_back(unit.lambda);
    const std::vector<Lambda*> found = reachability.From(*unit.lambda);
    lambdas.insert(lambdas.end(), found.begin(), found.end());
  }
}

void Optimise(Program& program, const Target& target, const Passes& passes) {
  Evaluator evaluator(program, target, passes.in_rom);
  if (passes.evaluation) PrecomputeGlobals(program, evaluator);
  const auto tidy = [&](Lambda& lambda) {
    if (passes.propagation) PropagateLocals(program, lambda);
    if (passes.folding) Fold(program, lambda);
    if (passes.folding) EvaluatePrinting(lambda, target, evaluator);
    if (passes.evaluation) EvaluateCalls(lambda, evaluator);
    if (passes.pruning) Prune(lambda);
  };
  for (int round = 0; round < kRounds; ++round) {
    if (passes.propagation) PropagateArguments(program);
    const Survey survey(program);
    Inliner inliner(program, survey, passes.outlining);
    for (Lambda* lambda : survey.lambdas) {
      tidy(*lambda);
      if (passes.inlining && inliner.InlineInto(*lambda)) tidy(*lambda);
    }
  }
  for (Lambda* lambda : Survey(program).lambdas) {
    tidy(*lambda);
    if (passes.sharing) ShareSubexpressions(program, *lambda);
  }
  if (passes.outlining) Outline(program);
}

}  // namespace hh::compiler
