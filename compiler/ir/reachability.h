// Finds the functions that can run, in a program whose lambdas have been lifted.
#pragma once

#include <unordered_set>
#include <vector>

#include "compiler/ir/program.h"

namespace hh::compiler {

// Remembers the functions that it has found, so each is returned once over all calls of `From`.
class Reachability {
 public:
  explicit Reachability(Program& program)
      : program_(program), found_(program.lambdas.size()), escaping_(found_) {}

  // Returns the functions that `root` can reach and that were not found before. Callees come before
  // their callers, except in a cycle, and `root` comes last.
  std::vector<Lambda*> From(Lambda& root);
  // Whether the code found so far uses `lambda` as a value. If so, not all its calls are known.
  bool Escapes(const Lambda* lambda) const { return escaping_.at(lambda->id); }

 private:
  std::vector<Lambda*> ReferencedBy(Lambda& lambda);

  Program& program_;
  std::vector<bool> found_;  // Both are indexed by `Lambda::id`.
  std::vector<bool> escaping_;
  std::unordered_set<Word> constants_;
};

}  // namespace hh::compiler
