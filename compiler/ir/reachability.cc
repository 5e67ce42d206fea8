#include "compiler/ir/reachability.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/walk.h"

namespace hh::compiler {

// Returns them in reverse order, because the caller takes them from the back.
std::vector<Lambda*> Reachability::ReferencedBy(Lambda& lambda) {
  std::vector<Lambda*> referenced;
  ForEach(*lambda.body, [&](Expr& expr) {
    if (Lambda* function = FunctionOf(expr)) {
      referenced.push_back(function);
      if (expr.Is<node::Closure>()) escaping_.at(function->id) = true;
    }
    const auto* datum = expr.TryAs<node::Datum>();
    if (datum == nullptr) return;
    // A precomputed structure may hold closures.
    program_.constants.Walk(datum->constant, [&](Word reference) {
      if (KindOf(reference) == Kind::kFunction) {
        referenced.push_back(&program_.lambdas[program_.constants.Object(reference)[1] >> 1]);
        escaping_.at(referenced.back()->id) = true;
      }
      return constants_.insert(reference).second;
    });
  });
  std::reverse(referenced.begin(), referenced.end());
  return referenced;
}

std::vector<Lambda*> Reachability::From(Lambda& root) {
  std::vector<Lambda*> order;
  std::vector<std::pair<Lambda*, std::vector<Lambda*>>> path;
  const auto enter = [&](Lambda& lambda) {
    if (found_.at(lambda.id)) return;
    found_[lambda.id] = true;
    path.emplace_back(&lambda, ReferencedBy(lambda));
  };
  enter(root);
  while (!path.empty()) {
    auto& [lambda, pending] = path.back();
    if (pending.empty()) {
      order.push_back(lambda);
      path.pop_back();
      continue;
    }
    Lambda* next = pending.back();
    pending.pop_back();
    enter(*next);
  }
  return order;
}

}  // namespace hh::compiler
