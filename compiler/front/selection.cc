#include "compiler/front/selection.h"

#include <algorithm>
#include <string>
#include <utility>

#include "compiler/front/unknown_name.h"
#include "compiler/ir/dependencies.h"

namespace hh::compiler {

void CheckAllNames(const Program& program, const PredefinedNames& predefined) {
  for (const TopLevel& top_level : program.top_levels) {
    if (top_level.origin != Origin::kProgram) continue;
    for (const DeferredError& error : top_level.deferred_errors) {
      if (error.missing_builtin.empty())
        throw CompileError(error.name->at, DescribeUnknown(error, program, predefined));
    }
  }
}

std::vector<Lambda*> SelectStatements(const Program& program, const PredefinedNames& predefined,
                                      const TopLevel* test) {
  std::vector<const TopLevel*> roots;
  for (const TopLevel& top_level : program.top_levels) {
    if (top_level.role == TopLevel::Role::kStatement || &top_level == test)
      roots.push_back(&top_level);
    if (&top_level == test) break;
  }
  const auto reached = TopLevelsUsedBy(program, std::move(roots));
  // The simulated box replaces the `$` builtins, so a simulated program may use those that the
  // target lacks.
  const bool is_simulated = std::any_of(reached.begin(), reached.end(), [](const auto& entry) {
    return entry.first->lambda->name == "$open-box";
  });

  std::vector<Lambda*> statements;
  std::optional<MissingBuiltin> missing;
  for (const TopLevel& top_level : program.top_levels) {
    if (!reached.contains(&top_level)) continue;
    if (top_level.role != TopLevel::Role::kFunction && &top_level != test)
      statements.push_back(top_level.lambda);
    for (const DeferredError& error : top_level.deferred_errors) {
      if (error.missing_builtin.empty()) {
        throw CompileError(error.name->at, DescribeUnknown(error, program, predefined));
      }
      if (missing || (is_simulated && error.name->text.starts_with('$'))) continue;
      const Form* asked = top_level.origin == Origin::kProgram ? nullptr : reached.at(&top_level);
      missing = asked == nullptr
                    ? MissingBuiltin(error.name->at, error.missing_builtin)
                    : MissingBuiltin(asked->at, predefined.target().MissingBuiltinMessage(
                                                    asked->text, error.name->text));
    }
  }
  if (missing) throw MissingBuiltin(*missing);
  if (test != nullptr) statements.push_back(test->lambda);
  return statements;
}

}  // namespace hh::compiler
