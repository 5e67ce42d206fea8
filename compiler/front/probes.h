// Prepares an analysed program for being looked into.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/program.h"
#include "compiler/ir/target.h"

namespace hh::compiler {

struct Probe {
  enum class Kind : std::uint8_t {
    kEntry,       // Of a function.
    kLine,        // A form begins on another line than the one round it.
    kCall,        // The arguments have been evaluated.
    kAllocation,  // After what may have allocated.
    kArm,         // Of an `if`. The two have numbers in a row.
    kGuard,       // Before an operand of `and` or `or`. The next number is before the next operand.
    kGuarded,
  };

  Kind kind;
  Position at;
};

// Returns the probes in the order of their numbers. Tests get none.
std::vector<Probe> AddProbes(Program& program, const Target& target);

}  // namespace hh::compiler
