// Every call or closure of a local function passes all the variables that the function captures.
// The generated code can therefore grow with the square of the source's length. This class limits
// that growth, and reports a compile error when the limit is reached.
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
