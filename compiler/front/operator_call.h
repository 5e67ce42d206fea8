// Turns a direct call of a primitive or builtin into expressions.
#pragma once

#include "compiler/front/predefined_names.h"
#include "compiler/ir/program.h"

namespace hh::compiler {

// The caller has checked the number of `arguments`. Any temporary variables belong to `owner`.
Expr* CallOperator(Program& program, const Target& target, const Lambda* owner, Position at,
                   const Operator& callee, Exprs arguments);

}  // namespace hh::compiler
