#include "compiler/front/selection.h"

#include <algorithm>
#include <string>
#include <utility>

#include "compiler/front/unknown_name.h"
#include "compiler/ir/dependencies.h"

namespace hh::compiler {

void CheckAllNames(const Program& program, const Vocabulary& vocabulary) {
  for (const Unit& unit : program.units) {
    if (unit.origin != Origin::kProgram) continue;
    for (const Fault& fault : unit.faults) {
      if (fault.missing_builtin.empty())
        throw CompileError(fault.name->at, DescribeUnknown(fault, program, vocabulary));
    }
  }
}

std::vector<Lambda*> Reach(const Program& program, const Vocabulary& vocabulary, const Unit* test) {
  std::vector<const Unit*> roots;
  for (const Unit& unit : program.units) {
    if (unit.role == Unit::Role::kStatement || &unit == test) roots.push_back(&unit);
    if (&unit == test) break;
  }
  const auto reached = UnitsUsedBy(program, std::move(roots));
  // The simulated box stands in for each builtin that only the library can name.
  const bool is_simulated = std::any_of(reached.begin(), reached.end(), [](const auto& it) {
    return it.first->lambda->name == "$open-box";
  });

  std::vector<Lambda*> statements;
  std::optional<MissingBuiltin> missing;
  for (const Unit& unit : program.units) {
    if (!reached.contains(&unit)) continue;
    if (unit.role != Unit::Role::kFunction && &unit != test) statements.push_back(unit.lambda);
    for (const Fault& fault : unit.faults) {
      if (fault.missing_builtin.empty()) {
        throw CompileError(fault.name->at, DescribeUnknown(fault, program, vocabulary));
      }
      if (missing || (is_simulated && fault.name->text.starts_with('$'))) continue;
      const Form* asked = unit.origin == Origin::kProgram ? nullptr : reached.at(&unit);
      missing =
          asked == nullptr
              ? MissingBuiltin(fault.name->at, fault.missing_builtin)
              : MissingBuiltin(asked->at, vocabulary.target().Lacks(asked->text, fault.name->text));
    }
  }
  if (missing) throw MissingBuiltin(*missing);
  if (test != nullptr) statements.push_back(test->lambda);
  return statements;
}

}  // namespace hh::compiler
