// One `def-syntax`: a pattern, and the forms that replace what it matches.
#pragma once

#include <cstddef>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/ir/form.h"

namespace hh::compiler {

// The state that all macro expansions of one compilation share. It limits their total work, so that
// an endless macro ends in an error.
struct MacroWorkspace {
  // Throws once the work allowed is used up.
  void Charge(Position at, std::size_t forms_touched);
  // Charges for visiting forms, which costs a fraction of what making them does.
  void ChargeVisits(Position at, std::size_t count);

  Forms& forms;
  std::size_t work_left;
  std::size_t fresh_symbols = 0;
  std::size_t uncharged_visits = 0;
};

bool IsPatternVariable(const Form& form);

class MacroRule {
 public:
  explicit MacroRule(const Form& definition);

  const Form& pattern() const { return *pattern_; }
  bool is_from_library() const { return is_from_library_; }
  bool Matches(const Form& form, MacroWorkspace& workspace) const;
  // `form` must match. The forms that come from the rule get the position of `form`.
  FormList Rewrite(const Form& form, MacroWorkspace& workspace) const;

 private:
  const Form* pattern_;
  FormSpan results_;
  bool is_from_library_;
  // The variables that the results use both inside and outside `quote`. Macros are not expanded in
  // their quoted copies, so that a macro such as `fail-unless` can show its operand as it was
  // written.
  std::set<std::string_view> kept_verbatim_;
};

}  // namespace hh::compiler
