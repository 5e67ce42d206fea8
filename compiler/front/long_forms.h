// The rules for `cond` and `let` take one clause at a time. That nests as deep as the form is long,
// and copies the remaining clauses at each step. So a very long form is written out here instead.
#pragma once

#include <cstddef>
#include <string_view>

#include "compiler/ir/form.h"

namespace hh::compiler {

// A library pattern that ends in this rest variable matches only a list of at least so many forms.
inline constexpr std::string_view kManyForms = "?$many";
inline constexpr std::size_t kMinFormsOfMany = 200;

// Each takes the form's operands. The result nests to a logarithmic depth at most.
const Form* FlatCond(Forms& forms, Position at, FormSpan operands);
const Form* FlatLet(Forms& forms, Position at, FormSpan operands);

}  // namespace hh::compiler
