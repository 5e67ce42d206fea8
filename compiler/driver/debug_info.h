// What the compiler tells other tools about a program, as JSON: line tables, probes and names.
// The formats are part of the release bundle, so fields may be added but never changed or removed.
#pragma once

#include <string>

#include "compiler/driver/compilation.h"
#include "compiler/driver/json.h"

namespace hh::compiler {

inline constexpr int kJsonFormat = 1;

// Returns the members "lines" and "functions". A row of "lines" has a code offset, a file and a
// line, followed by the file and line of each macro use and each call that the code was inlined at.
// Code that the compiler generated has only the offset. The same row of "functions" names the
// function at each of those places. If `own` is given, all other library files have line 0.
JsonMembers DebugTables(const LinkedImage& image, const Source* own = nullptr);
// Returns an array with one row for each probe, in the order of their numbers.
Json Probes(const Compilation& compilation);

// The contents of OUT.hlo.lines.
std::string DebugJson(const Compilation& compilation, const LinkedImage& image);
// The output of `hhc --names`.
std::string NamesJson(const Compilation& compilation);

}  // namespace hh::compiler
