#include "compiler/ir/dependencies.h"

#include <algorithm>

namespace hh::compiler {

std::unordered_map<const Unit*, const Form*> UnitsUsedBy(const Program& program,
                                                         std::vector<const Unit*> roots) {
  // In a program with threads, any `catch` reads this.
  if (program.threads.in_thread != nullptr) roots.push_back(program.threads.in_thread->initializer);
  std::unordered_map<const Unit*, const Form*> reached;
  for (const Unit* root : roots) reached[root] = nullptr;
  for (std::size_t next = 0; next < roots.size(); ++next) {
    const Unit* user = roots[next];
    const Form* inherited = user->origin == Origin::kProgram ? nullptr : reached[user];
    for (const auto& [unit, name] : user->uses) {
      if (reached.emplace(unit, inherited != nullptr ? inherited : name).second)
        roots.push_back(unit);
    }
  }
  return reached;
}

const Unit& LibraryFunction(const Program& program, std::string_view name) {
  const auto found =
      std::find_if(program.units.begin(), program.units.end(), [&](const Unit& unit) {
        return unit.origin != Origin::kProgram && unit.lambda->name == name;
      });
  if (found == program.units.end()) throw CompileError("the library lacks " + Quoted(name));
  return *found;
}

}  // namespace hh::compiler
