#include "compiler/ir/reference_graph.h"

#include <set>
#include <utility>

#include "compiler/ir/walk.h"

namespace hh::compiler {
namespace {

LambdaSet Follow(const std::vector<std::vector<Lambda*>>& edges,
                 std::vector<const Lambda*> pending) {
  LambdaSet reached(edges.size());
  while (!pending.empty()) {
    const std::uint32_t id = pending.back()->id;
    pending.pop_back();
    if (reached[id]) continue;
    reached[id] = true;
    pending.insert(pending.end(), edges[id].begin(), edges[id].end());
  }
  return reached;
}

}  // namespace

ReferenceGraph::ReferenceGraph(Program& program)
    : program_(program),
      is_top_level_(program.lambdas.size()),
      referenced_(program.lambdas.size()),
      users_(program.lambdas.size()) {
  for (const TopLevel& top_level : program.top_levels) is_top_level_[top_level.lambda->id] = true;
  for (Lambda& lambda : program.lambdas) {
    ForEach(*lambda.body, [&](const Expr& expr) {
      Lambda* const function = FunctionOf(expr);
      if (function == nullptr) return;
      std::vector<Lambda*>& users = users_[function->id];
      if (!users.empty() && users.back() == &lambda) return;
      users.push_back(&lambda);
      referenced_[lambda.id].push_back(function);
    });
  }
}

std::vector<Lambda*> ReferenceGraph::PartsOf(const TopLevel& top_level) const {
  std::vector<Lambda*> parts{top_level.lambda};
  std::set<const Lambda*> seen;
  for (std::size_t next = 0; next < parts.size(); ++next) {
    for (Lambda* other : referenced_[parts[next]->id]) {
      if (!is_top_level_[other->id] && seen.insert(other).second) parts.push_back(other);
    }
  }
  return parts;
}

LambdaSet ReferenceGraph::ReachedFrom(std::vector<const Lambda*> roots) const {
  return Follow(referenced_, std::move(roots));
}

LambdaSet ReferenceGraph::Reaching(const Lambda& lambda) const { return Follow(users_, {&lambda}); }

LambdaSet ReferenceGraph::LeastFixedPoint(
    const std::function<bool(const Lambda&, const LambdaSet&)>& belongs) const {
  LambdaSet set(referenced_.size());
  LambdaSet is_queued(set.size(), true);
  std::deque<const Lambda*> queue;
  for (const Lambda& lambda : program_.lambdas) queue.push_back(&lambda);
  for (; !queue.empty(); queue.pop_front()) {
    const std::uint32_t id = queue.front()->id;
    is_queued[id] = false;
    if (set[id] || !belongs(*queue.front(), set)) continue;
    set[id] = true;
    for (const std::vector<Lambda*>* neighbours : {&users_[id], &referenced_[id]}) {
      for (const Lambda* other : *neighbours) {
        if (!set[other->id] && !is_queued[other->id]) queue.push_back(other);
        is_queued[other->id] = true;
      }
    }
  }
  return set;
}

}  // namespace hh::compiler
