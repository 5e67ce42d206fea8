// The first pass: bytes to forms.
#pragma once

#include <string>

#include "compiler/front/directives.h"
#include "compiler/ir/form.h"
#include "compiler/ir/source.h"

namespace hh::compiler {

// Returns the top-level forms of `source`, and appends to `warnings`. Only the library may start a
// symbol with `$`, so its private names cannot clash with a program's.
FormList Read(const Source& source, Defines& defines, Forms& forms, std::string& warnings);

}  // namespace hh::compiler
