// Lambda lifting: a function's free variables become further parameters. A direct call passes them,
// and a closure holds them. Local functions that call each other thus need no cyclic data, which
// the collector could not handle.
#pragma once

#include "compiler/ir/program.h"

namespace hh::compiler {

void Lift(Program& program);

}  // namespace hh::compiler
