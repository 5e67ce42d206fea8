// The first pass: bytes to forms.
#pragma once

#include <string>

#include "compiler/front/directives.h"
#include "compiler/ir/form.h"
#include "compiler/ir/source.h"

namespace hh::compiler {

// Returns the top-level forms of `source`, and appends to `warnings`. Only the library may start a
// symbol with `$`, which keeps its private names out of every program's way.
FormList Read(const Source& source, Defines& defines, Forms& forms, std::string& warnings);

}  // namespace hh::compiler
