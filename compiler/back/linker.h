// The last pass: generates each function that the statements lead to, and lays out the image.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/back/assembler.h"
#include "compiler/ir/program.h"
#include "compiler/ir/target.h"

namespace hh::compiler {

struct FunctionEntry {
  std::uint32_t offset;
  std::string_view name;
};

// Its names and positions point into the compilation that made it, which must outlive it.
struct LinkedImage {
  std::vector<std::uint8_t> bytes;
  std::vector<LineEntry> lines;
  std::vector<FunctionEntry> functions;
};

// `letter` is the compiler's version letter. Panics report their milestone only if `marks_panics`.
LinkedImage Link(Program& program, std::span<Lambda* const> statements, const Target& target,
                 std::uint16_t letter, bool marks_panics);

}  // namespace hh::compiler
