// A function is handed all the variables that it captures at each mention of it, so a short source
// can ask for work in proportion to the square of its length. This bounds that.
#pragma once

#include <cstddef>

#include "compiler/ir/limits.h"
#include "compiler/ir/program.h"

namespace hh::compiler {

class CaptureBudget {
 public:
  explicit CaptureBudget(const Program& program)
      : left_(kBaseCaptures + kCapturesPerExpression * program.exprs.size()) {}

  void Charge(Position at, std::size_t variables) {
    if (variables > left_) {
      throw CompileError(at,
                         "too many variables are captured by local functions, or kept while a "
                         "thread waits; gather them in a tuple or a dictionary");
    }
    left_ -= variables;
  }

 private:
  std::size_t left_;
};

}  // namespace hh::compiler
