// Points out, in the program's own files, what is legal but cannot be meant.
#pragma once

#include <string>

#include "compiler/ir/program.h"
#include "compiler/ir/target.h"

namespace hh::compiler {

// Takes the program as analysis leaves it.
std::string Warnings(Program& program, const Target& target);

}  // namespace hh::compiler
