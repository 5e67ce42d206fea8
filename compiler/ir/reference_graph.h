// Which functions refer to which, by calling them or by making closures of them. The passes that
// run before lifting use it.
#pragma once

#include <functional>
#include <vector>

#include "compiler/ir/program.h"

namespace hh::compiler {

// Indexed by `Lambda::id`.
using LambdaSet = std::vector<bool>;

class ReferenceGraph {
 public:
  explicit ReferenceGraph(Program& program);

  // Returns the functions that refer to `lambda`.
  const std::vector<Lambda*>& Users(const Lambda& lambda) const { return users_[lambda.id]; }
  // Returns the lambda of `top_level` and the local functions that it uses.
  std::vector<Lambda*> PartsOf(const TopLevel& top_level) const;
  // Returns `roots` and all functions that they refer to, directly or not.
  LambdaSet ReachedFrom(std::vector<const Lambda*> roots) const;
  // Returns `lambda` and all functions that refer to it, directly or not.
  LambdaSet Reaching(const Lambda& lambda) const;
  // Starts with an empty set, and adds each function for which `belongs(function, set)` is true
  // until no more can be added. `belongs` may depend only on the function's neighbours in the
  // graph.
  LambdaSet LeastFixedPoint(
      const std::function<bool(const Lambda&, const LambdaSet&)>& belongs) const;

 private:
  Program& program_;
  LambdaSet is_top_level_;
  std::vector<std::vector<Lambda*>> referenced_;
  std::vector<std::vector<Lambda*>> users_;
};

}  // namespace hh::compiler
