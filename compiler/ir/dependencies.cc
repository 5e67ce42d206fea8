#include "compiler/ir/dependencies.h"

#include <algorithm>

namespace hh::compiler {

std::unordered_map<const TopLevel*, const Form*> TopLevelsUsedBy(
    const Program& program, std::vector<const TopLevel*> roots) {
  // In a program with threads, every `catch` reads the global `$in-thread`.
  if (program.threads.in_thread != nullptr) roots.push_back(program.threads.in_thread->initializer);
  std::unordered_map<const TopLevel*, const Form*> reached;
  for (const TopLevel* root : roots) reached[root] = nullptr;
  for (std::size_t next = 0; next < roots.size(); ++next) {
    const TopLevel* user = roots[next];
    const Form* inherited = user->origin == Origin::kProgram ? nullptr : reached[user];
    for (const auto& [top_level, name] : user->uses) {
      if (reached.emplace(top_level, inherited != nullptr ? inherited : name).second)
        roots.push_back(top_level);
    }
  }
  return reached;
}

const TopLevel& LibraryFunction(const Program& program, std::string_view name) {
  const auto found = std::find_if(
      program.top_levels.begin(), program.top_levels.end(), [&](const TopLevel& top_level) {
        return top_level.origin != Origin::kProgram && top_level.lambda->name == name;
      });
  if (found == program.top_levels.end()) throw CompileError("the library lacks " + Quoted(name));
  return *found;
}

}  // namespace hh::compiler
