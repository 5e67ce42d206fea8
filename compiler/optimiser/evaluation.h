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
    std::size_t bytes;  // Of the new objects in the result.
    // Each evaluation of a call makes new pairs, which `eq?` can tell apart. A global's happens
    // once.
    bool allows_structures;
  };

  Evaluator(Program& program, const Target& target, bool in_rom);
  ~Evaluator();

  // A constant, or null. `expr` must read no variable that is bound outside it.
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

// The same for `snprint` alone. The text of a quoted list is much smaller than its pairs and
// symbols.
void EvaluatePrinting(Lambda& lambda, Evaluator& evaluator);

}  // namespace hh::compiler
