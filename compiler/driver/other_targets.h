// Tells a test that is for another board from one that has a mistake, by asking about each target
// that is built into the compiler.
#pragma once

#include <span>
#include <vector>

#include "compiler/driver/compilation.h"

namespace hh::compiler {

// Of the tests that directives leave out of `compilation`, those that they leave out on every
// target. `sources` and `defines` are what it was given.
std::vector<Position> TestsOfNoTarget(const Compilation& compilation,
                                      std::span<const Source> sources, const Defines& defines);

// A target with no Unix calls takes each name that looks like one of them for a missing builtin.
// Throws if `compilation` uses such a name that no target has. `library` is the library's sources.
void CheckUnixNames(const Compilation& compilation, std::span<const Source> library);

}  // namespace hh::compiler
