#include "compiler/front/public_names.h"

#include <algorithm>

#include "compiler/ir/dependencies.h"

namespace hh::compiler {

std::vector<PublicName> PublicNames(const Expanded& expanded, const Program& program,
                                    const PredefinedNames& predefined) {
  std::vector<PublicName> names;
  for (const auto& [name, special] : PredefinedNames::special_forms())
    names.push_back({name, "special form"});
  for (const auto& [name, meaning] : predefined.operators()) {
    names.push_back(
        {name, "builtin", {}, meaning.builtin() == nullptr || meaning.builtin()->number});
  }
  for (std::size_t i = 0; i < expanded.forms.size(); ++i) {
    const Form& form = *expanded.forms[i].form;
    if (!form.StartsWith("def") && !form.StartsWith("set")) continue;
    const auto used = TopLevelsUsedBy(program, {&program.top_levels[i]});
    const bool is_available = std::all_of(used.begin(), used.end(), [](const auto& entry) {
      return entry.first->deferred_errors.empty();
    });
    const bool is_function = form.StartsWith("def");
    const std::string_view name = (is_function ? form.items[1]->items[0] : form.items[1])->text;
    names.push_back(name == "$run-threads" ? PublicName{name.substr(1), "special form", form.at}
                                           : PublicName{name, is_function ? "function" : "variable",
                                                        form.at, is_available});
  }
  for (const auto& [name, at] : expanded.macro_names) names.push_back({name, "macro", at});
  std::erase_if(names, [](const PublicName& listed) {
    return listed.name.empty() || listed.name.starts_with('$');
  });
  return names;
}

}  // namespace hh::compiler
