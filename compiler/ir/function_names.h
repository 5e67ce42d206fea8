// Lets backtraces and profiles name the function that a piece of code was written in.
#pragma once

#include "compiler/ir/program.h"

namespace hh::compiler {

// Sets `Position::function` in every expression. Later passes keep it when they move code.
void NameFunctions(Program& program);

}  // namespace hh::compiler
