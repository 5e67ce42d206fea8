// Instruments a program for the profiler and for coverage. A probe counts how often the program
// passes one place.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/program.h"
#include "compiler/ir/target.h"

namespace hh::compiler {

struct Probe {
  enum class Kind : std::uint8_t {
    kEntry,       // A function is entered.
    kLine,        // A form starts on a different line than the form that contains it.
    kCall,        // A call's arguments have been evaluated.
    kAllocation,  // An operation that may allocate has finished.
    kArm,         // An arm of an `if` is taken. The two arms have consecutive numbers.
    kGuard,       // An operand of `and` or `or`, other than the last, is evaluated.
    kGuarded,     // The operand after it is evaluated too. Its number is the next one.
  };

  Kind kind;
  Position at;
};

// Returns the probes in the order of their numbers. Tests get none.
std::vector<Probe> AddProbes(Program& program, const Target& target);

}  // namespace hh::compiler
