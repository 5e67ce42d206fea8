// Finds the functions that may block, and refuses the uses of them that would need a stack.
#pragma once

#include <vector>

#include "compiler/ir/program.h"

namespace hh::compiler {

// Takes a lifted program that has threads. Returns the functions that a thread can be suspended in.
// Throws `CompileError` with the chain of calls.
std::vector<Lambda*> FindSuspendable(Program& program);

}  // namespace hh::compiler
