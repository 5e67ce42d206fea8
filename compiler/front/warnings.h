// Warns about likely mistakes in the program's own files: unused variables and calls that must
// fail.
#pragma once

#include <string>

#include "compiler/ir/program.h"
#include "compiler/ir/target.h"

namespace hh::compiler {

// Call it directly after analysis. Returns the text of all warnings, in the order of the source.
std::string Warnings(Program& program, const Target& target);

}  // namespace hh::compiler
