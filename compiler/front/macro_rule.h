// One `def-syntax`: a pattern, and the forms that replace what it matches.
#pragma once

#include <cstddef>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/ir/form.h"

namespace hh::compiler {

// What all expansions of one compilation draw on.
struct MacroWorkspace {
  // Throws once the work allowed is used up.
  void Charge(Position at, std::size_t forms_touched);
  // For looking at forms, which costs a fraction of making them.
  void ChargeVisits(Position at, std::size_t count);

  Forms& forms;
  std::size_t work_left;
  std::size_t fresh_symbols = 0;
  std::size_t uncharged_visits = 0;  // Not charged yet.
};

bool IsPatternVariable(const Form& form);

class MacroRule {
 public:
  explicit MacroRule(const Form& definition);

  const Form& pattern() const { return *pattern_; }
  bool Matches(const Form& form, MacroWorkspace& workspace) const;
  // `form` must match. What comes from the rule takes its position.
  FormList Rewrite(const Form& form, MacroWorkspace& workspace) const;

 private:
  const Form* pattern_;
  FormSpan results_;
  // Variables that the results use both quoted and not. Their quoted copies stay as written.
  std::set<std::string_view> kept_verbatim_;
};

}  // namespace hh::compiler
