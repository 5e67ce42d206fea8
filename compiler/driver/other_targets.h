// A test may be unavailable because it is meant for another board, or because it has a mistake.
// These functions tell the two apart by trying the other targets that are embedded in the compiler.
#pragma once

#include <span>
#include <vector>

#include "compiler/driver/compilation.h"

namespace hh::compiler {

// Returns the tests that directives leave out on every target, and not only on that of
// `compilation`. `sources` and `defines` are the ones that `compilation` was made with.
std::vector<Position> TestsOfNoTarget(const Compilation& compilation,
                                      std::span<const Source> sources, const Defines& defines);

// A target with no Unix calls takes each name that looks like one of them for a missing builtin.
// Throws if `compilation` uses such a name that no target has. `library` is the library's sources.
void CheckUnixNames(const Compilation& compilation, std::span<const Source> library);

}  // namespace hh::compiler
