// Runs pure code at compile time, with the VM's own heap and builtins. It gives up at anything that
// has an effect, fails, or takes too long, and leaves that to be done at run time.
#pragma once

#include <memory>

#include "compiler/ir/program.h"
#include "compiler/ir/target.h"

namespace hh::compiler {

class Evaluator {
 public:
  struct Limits {
    std::int32_t steps;
    std::size_t bytes;  // The size of the new objects in the result.
    // Whether the result may be a pair, a tuple or the like. Code that runs several times makes a
    // new one each time, and `eq?` can tell them apart, so this is allowed only for a global's
    // value.
    bool allows_structures;
  };

  Evaluator(Program& program, const Target& target, bool in_rom);
  ~Evaluator();

  // Returns a constant, or null if it gives up. `expr` must read no variable that is bound outside
  // it.
  Expr* Evaluate(const Expr& expr, Limits limits);
  bool in_rom() const { return in_rom_; }

 private:
  class Interpreter;

  std::unique_ptr<Interpreter> interpreter_;
  bool in_rom_;
};

// Works out the top-level `set`s that it can. A global that is set just once, before anything could
// read it, becomes a constant and takes no RAM.
void PrecomputeGlobals(Program& program, Evaluator& evaluator);

// Replaces operations on constants by their results.
void EvaluateCalls(Lambda& lambda, Evaluator& evaluator);

// Does the same for `snprint` alone. The text of a quoted list is much smaller than its pairs and
// symbols.
void EvaluatePrinting(Lambda& lambda, Evaluator& evaluator);

}  // namespace hh::compiler
