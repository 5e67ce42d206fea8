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

MentionGraph::MentionGraph(Program& program)
    : program_(program),
      is_top_level_(program.lambdas.size()),
      mentioned_(program.lambdas.size()),
      users_(program.lambdas.size()) {
  for (const Unit& unit : program.units) is_top_level_[unit.lambda->id] = true;
  for (Lambda& lambda : program.lambdas) {
    ForEach(*lambda.body, [&](const Expr& expr) {
      if (expr.lambda == nullptr) return;
      std::vector<Lambda*>& users = users_[expr.lambda->id];
      if (!users.empty() && users.back() == &lambda) return;
      users.push_back(&lambda);
      mentioned_[lambda.id].push_back(expr.lambda);
    });
  }
}

std::vector<Lambda*> MentionGraph::PartsOf(const Unit& unit) const {
  std::vector<Lambda*> parts{unit.lambda};
  std::set<const Lambda*> seen;
  for (std::size_t next = 0; next < parts.size(); ++next) {
    for (Lambda* other : mentioned_[parts[next]->id]) {
      if (!is_top_level_[other->id] && seen.insert(other).second) parts.push_back(other);
    }
  }
  return parts;
}

LambdaSet MentionGraph::ReachedFrom(std::vector<const Lambda*> roots) const {
  return Follow(mentioned_, std::move(roots));
}

LambdaSet MentionGraph::Reaching(const Lambda& lambda) const { return Follow(users_, {&lambda}); }

LambdaSet MentionGraph::Smallest(
    const std::function<bool(const Lambda&, const LambdaSet&)>& belongs) const {
  LambdaSet set(mentioned_.size());
  LambdaSet is_queued(set.size(), true);
  std::deque<const Lambda*> queue;
  for (const Lambda& lambda : program_.lambdas) queue.push_back(&lambda);
  for (; !queue.empty(); queue.pop_front()) {
    const std::uint32_t id = queue.front()->id;
    is_queued[id] = false;
    if (set[id] || !belongs(*queue.front(), set)) continue;
    set[id] = true;
    for (const std::vector<Lambda*>* neighbours : {&users_[id], &mentioned_[id]}) {
      for (const Lambda* other : *neighbours) {
        if (!set[other->id] && !is_queued[other->id]) queue.push_back(other);
        is_queued[other->id] = true;
      }
    }
  }
  return set;
}

}  // namespace hh::compiler
