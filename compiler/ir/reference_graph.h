// Which functions mention which, for passes that run before lifting.
#pragma once

#include <functional>
#include <vector>

#include "compiler/ir/program.h"

namespace hh::compiler {

// By `Lambda::id`.
using LambdaSet = std::vector<bool>;

class ReferenceGraph {
 public:
  explicit ReferenceGraph(Program& program);

  // Those that call `lambda` or make a closure of it.
  const std::vector<Lambda*>& Users(const Lambda& lambda) const { return users_[lambda.id]; }
  // The unit's own lambda, and the local ones that it leads to.
  std::vector<Lambda*> PartsOf(const TopLevel& top_level) const;
  // `roots`, and all that they lead to.
  LambdaSet ReachedFrom(std::vector<const Lambda*> roots) const;
  // `lambda`, and all that lead to it.
  LambdaSet Reaching(const Lambda& lambda) const;
  // The smallest set that holds each lambda of which `belongs` is true, given the set so far.
  LambdaSet LeastFixedPoint(
      const std::function<bool(const Lambda&, const LambdaSet&)>& belongs) const;

 private:
  Program& program_;
  LambdaSet is_top_level_;
  std::vector<std::vector<Lambda*>> referenced_;
  std::vector<std::vector<Lambda*>> users_;
};

}  // namespace hh::compiler
