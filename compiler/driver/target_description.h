// Reads the JSON description that the build generates for each board and configuration.
#pragma once

#include <string>
#include <string_view>

#include "compiler/ir/target.h"

namespace hh::compiler {

// `origin` names the description in error messages.
Target ParseTarget(std::string_view json, std::string_view origin);

// Returns Lisp source that is read before the library. It defines the target's constants, and the
// macros `$errors`, `($error-number NAME)` and `$grants`, which lists the grant of each builtin.
std::string Prelude(const Target& target);

}  // namespace hh::compiler
