// The library's macros `cond` and `let` expand one clause at a time. The result nests as deep as
// the form is long, and each step copies the remaining clauses. For a very long form that would
// exceed the compiler's limits, so the macros have these functions expand it in one step.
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
