// Improves the lifted program. Each pass can be used without the others, and none changes what a
// program prints or which error ends it, short of running out of memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "compiler/ir/program.h"
#include "compiler/ir/target.h"

namespace hh::compiler {

struct Passes {
  static constexpr Passes ForSpeed() { return {true, true, true, true, true, true, false}; }
  static constexpr Passes ForSize() { return {true, true, true, true, true, true, true}; }
  // Parses a comma-separated list of passes. Returns nothing if a name is unknown.
  static std::optional<Passes> Named(std::string_view names);
  static constexpr const char* kNames = "inline, fold, propagate, evaluate, share, prune, outline";

  bool inlining = false;
  bool folding = false;
  bool propagation = false;
  bool evaluation = false;
  bool sharing = false;
  bool pruning = false;
  bool outlining = false;
  // The image will run from flash, so precomputing even a large value saves RAM.
  bool in_rom = false;
};

void Optimise(Program& program, const Target& target, const Passes& passes);

}  // namespace hh::compiler
