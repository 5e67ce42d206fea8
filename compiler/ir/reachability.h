// Finds the functions that can run, in a program whose lambdas have been lifted.
#pragma once

#include <unordered_set>
#include <vector>

#include "compiler/ir/program.h"

namespace hh::compiler {

// Finds the functions that others lead to, each only once over all its calls.
class Reachability {
 public:
  explicit Reachability(Program& program)
      : program_(program), found_(program.lambdas.size()), escaping_(found_) {}

  // Returns those not found before: callees ahead of their callers, cycles apart, and `root` last.
  std::vector<Lambda*> From(Lambda& root);
  // Whether a closure of `lambda` has been met, so that not all its callers are known.
  bool Escapes(const Lambda* lambda) const { return escaping_.at(lambda->id); }

 private:
  std::vector<Lambda*> ReferencedBy(Lambda& lambda);

  Program& program_;
  std::vector<bool> found_;  // By `Lambda::id`, as is the next.
  std::vector<bool> escaping_;
  std::unordered_set<Word> constants_;
};

}  // namespace hh::compiler
