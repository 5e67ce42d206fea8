#include "compiler/ir/target.h"

#include <algorithm>

#include "compiler/ir/source.h"

namespace hh::compiler {

const TargetBuiltin& Target::Builtin(BuiltinId id) const {
  for (const TargetBuiltin& builtin : builtins) {
    if (builtin.id == id) return builtin;
  }
  throw CompileError("the target's description lacks one of the core builtins");
}

void Target::Restrict(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (std::none_of(builtins.begin(), builtins.end(), [&](const TargetBuiltin& builtin) {
          return builtin.number && builtin.grant == word;
        })) {
      throw CompileError("the grant " + Quoted(word) +
                         " is neither basics nor a builtin of this target that needs one");
    }
  }
  for (TargetBuiltin& builtin : builtins) {
    const bool is_granted = std::count(words.begin(), words.end(), builtin.grant) > 0;
    if (!is_granted || builtin.controls_guests) builtin.number.reset();
  }
  is_restricted = true;
}

std::string Target::MissingBuiltinMessage(std::string_view name, std::string_view builtin) const {
  const auto needed =
      std::find_if(builtins.begin(), builtins.end(),
                   [&](const TargetBuiltin& listed) { return listed.name == builtin; });
  if (is_restricted && needed != builtins.end())
    return Quoted(name) + " needs the grant " + Quoted(needed->grant);
  return "configuration " + Quoted(config) + " of board " + Quoted(board) + " lacks the builtin " +
         Quoted(name);
}

}  // namespace hh::compiler
