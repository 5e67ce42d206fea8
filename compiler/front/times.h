// Arithmetic wraps, so a time of more than 35 minutes in microseconds would come out short or
// negative. This pass finds the arithmetic that makes a time, and has its overflow reported.
#pragma once

#include "compiler/ir/program.h"

namespace hh::compiler {

// Throws for a constant time that overflows, and replaces other arithmetic that makes a time by the
// library's checked functions. It comes before lifting, and runs at every level of optimisation.
void CheckTimes(Program& program);

}  // namespace hh::compiler
