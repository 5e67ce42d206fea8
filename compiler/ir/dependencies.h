// Which top-level forms depend on which.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/ir/program.h"

namespace hh::compiler {

// Each unit that `roots` lead to, with the last name on the way that is not the library's own use.
// That is null for a root.
std::unordered_map<const TopLevel*, const Form*> TopLevelsUsedBy(
    const Program& program, std::vector<const TopLevel*> roots);

// Throws if the library has no such function.
const TopLevel& LibraryFunction(const Program& program, std::string_view name);

}  // namespace hh::compiler
