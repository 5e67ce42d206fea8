// Which top-level forms depend on which.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/ir/program.h"

namespace hh::compiler {

// Returns `roots` and every top-level form that they use, directly or not. Each maps to the name
// that an error in it should point at: the name by which the program entered the library on the way
// there. A root maps to null.
std::unordered_map<const TopLevel*, const Form*> TopLevelsUsedBy(
    const Program& program, std::vector<const TopLevel*> roots);

// Throws if the library has no such function.
const TopLevel& LibraryFunction(const Program& program, std::string_view name);

}  // namespace hh::compiler
