// Turns threads into state machines. docs/threads.md gives the transformation and why it is right.
#pragma once

#include <cstddef>
#include <vector>

#include "compiler/ir/program.h"

namespace hh::compiler {

struct ThreadState {
  Position at;
  std::size_t max_bytes;  // Of its suspended frames, without the data that they refer to.
};

// Takes a lifted program. Returns its threads in the order of the source. Throws `CompileError`.
std::vector<ThreadState> SplitThreads(Program& program);

}  // namespace hh::compiler
