#include "compiler/ir/target.h"

#include <algorithm>

#include "compiler/ir/source.h"

namespace hh::compiler {

void Target::Restrict(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (std::none_of(builtins.begin(), builtins.end(),
                     [&](auto& it) { return it.number && it.grant == word; })) {
      throw CompileError("the grant " + Quoted(word) +
                         " is neither basics nor a builtin of this target that needs one");
    }
  }
  for (TargetBuiltin& builtin : builtins) {
    const bool is_granted = std::count(words.begin(), words.end(), builtin.grant) > 0;
    if (!is_granted || builtin.name.starts_with("$guest-")) builtin.number.reset();
  }
  is_restricted = true;
}

std::string Target::MissingBuiltinMessage(std::string_view name, std::string_view builtin) const {
  const auto needed =
      std::find_if(builtins.begin(), builtins.end(), [&](auto& it) { return it.name == builtin; });
  if (is_restricted && needed != builtins.end())
    return Quoted(name) + " needs the grant " + Quoted(needed->grant);
  return "configuration " + Quoted(config) + " of board " + Quoted(board) + " lacks the builtin " +
         Quoted(name);
}

}  // namespace hh::compiler
