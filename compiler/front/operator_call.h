// Turns a direct call of a primitive or builtin into expressions.
#pragma once

#include <vector>

#include "compiler/front/predefined_names.h"
#include "compiler/ir/program.h"

namespace hh::compiler {

// `arguments` are as many as `callee` allows. Any temporaries belong to `owner`.
Expr* CallOperator(Program& program, const PredefinedNames& predefined, const Lambda* owner,
                   Position at, const Operator& callee, std::vector<Expr*> arguments);

}  // namespace hh::compiler
