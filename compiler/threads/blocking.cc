#include "compiler/threads/blocking.h"

#include <algorithm>
#include <map>
#include <string>

#include "compiler/ir/properties.h"

namespace hh::compiler {
namespace {

enum class EdgeKind : std::uint8_t { kTailCall, kCall, kThread, kValue };

// A place where one function calls another, starts it as a thread, or uses it as a value.
struct Edge {
  bool IsCall() const { return kind == EdgeKind::kTailCall || kind == EdgeKind::kCall; }

  EdgeKind kind;
  Position at;
  Lambda* from;
  Lambda* to;
};

using Chain = std::vector<const Edge*>;

// Describes a chain of calls for an error message. Calls within the library or in generated code
// are left out.
std::string DescribeChain(const Chain& chain) {
  std::string text;
  for (const Edge* step : chain) {
    const std::string_view name = step->to->name;
    if (name.starts_with('$') || step->at.source == nullptr || step->at.source->is_library())
      continue;
    text += "\n  " + step->at.ToString() + ": ";
    if (step->kind == EdgeKind::kThread) {
      text += "a thread starts";
    } else if (step->to->is_catch_body) {
      text += "a catch starts";
    } else {
      text += (step->kind == EdgeKind::kValue ? "uses " : "calls ") + Quoted(name);
    }
  }
  return text;
}

class CallGraph {
 public:
  explicit CallGraph(Program& program) : program_(program) {
    for (const TopLevel& top_level : program.top_levels) {
      const auto* set = top_level.lambda->body->TryAs<node::SetGlobal>();
      if (top_level.role != TopLevel::Role::kFunction && set != nullptr &&
          set->value->Is<node::Closure>()) {
        closures_in_globals_.emplace(set->global, FunctionOf(*set->value));
      }
    }
    for (Lambda& lambda : program.lambdas) AddEdges(lambda, *lambda.body, true);
    for (const auto& edges : edges_) {
      for (const Edge& edge : edges) users_[edge.to->id].push_back(&edge);
    }
    FindBlocking();
    FindReached();
  }

  std::vector<Lambda*> Suspendable() const {
    std::vector<Lambda*> found;
    for (Lambda* lambda : reached_) {
      for (const Edge& edge : edges_[lambda->id]) {
        if (edge.kind != EdgeKind::kValue || !Blocks(edge.to)) continue;
        Fail(edge, {}, "may block, so a thread cannot use it as a value; call it directly");
      }
      if (Blocks(lambda)) found.push_back(lambda);
    }
    CheckRecursion(found);
    return found;
  }

 private:
  void AddEdges(Lambda& lambda, const Expr& expr, bool is_tail) {
    const auto add = [&](EdgeKind kind, Lambda* to) {
      edges_[lambda.id].push_back({kind, expr.at, &lambda, to});
    };
    if (const auto* call = expr.TryAs<node::Call>()) {
      add(is_tail ? EdgeKind::kTailCall : EdgeKind::kCall, call->callee);
    } else if (const auto* closure = expr.TryAs<node::Closure>()) {
      add(closure->lambda->is_thread ? EdgeKind::kThread : EdgeKind::kValue, closure->lambda);
    } else if (const auto* get = expr.TryAs<node::GetGlobal>()) {
      for (auto [it, end] = closures_in_globals_.equal_range(get->global); it != end; ++it)
        add(EdgeKind::kValue, it->second);
    }
    const ConstExprSpan children = expr.children();
    for (std::size_t i = 0; i < children.size(); ++i)
      AddEdges(lambda, *children[i], is_tail && IsTailChild(expr, i));
  }

  bool Blocks(const Lambda* lambda) const {
    return lambda == program_.threads.wait || toward_wait_[lambda->id] != nullptr;
  }

  void FindBlocking() {
    std::vector<const Lambda*> found{program_.threads.wait};
    for (std::size_t next = 0; next < found.size(); ++next) {
      for (const Edge* use : users_[found[next]->id]) {
        if (!use->IsCall() || Blocks(use->from)) continue;
        toward_wait_[use->from->id] = use;
        found.push_back(use->from);
      }
    }
  }

  void FindReached() {
    const auto reach = [&](const Edge& edge) {
      if (from_thread_[edge.to->id] != nullptr) return;
      from_thread_[edge.to->id] = &edge;
      reached_.push_back(edge.to);
    };
    for (const auto& edges : edges_) {
      for (const Edge& edge : edges) {
        if (edge.kind == EdgeKind::kThread) reach(edge);
      }
    }
    for (std::size_t next = 0; next < reached_.size();) {
      for (const Edge& edge : edges_[reached_[next++]->id]) reach(edge);
    }
  }

  // Finds the strongly connected components with Kosaraju's algorithm. Returns, for each
  // `Lambda::id`, the function that represents its component.
  std::vector<const Lambda*> Components(const std::vector<Lambda*>& lambdas) const {
    std::vector<const Lambda*> finished;
    std::vector<bool> entered(edges_.size());
    std::vector<std::pair<const Lambda*, std::size_t>> path;
    const auto enter = [&](const Lambda* lambda) {
      if (!entered[lambda->id]) path.emplace_back(lambda, 0);
      entered[lambda->id] = true;
    };
    for (const Lambda* root : lambdas) {
      for (enter(root); !path.empty();) {
        auto& [lambda, next] = path.back();
        if (next == edges_[lambda->id].size()) {
          finished.push_back(lambda);
          path.pop_back();
        } else if (const Edge& call = edges_[lambda->id][next++]; call.kind != EdgeKind::kValue) {
          enter(call.to);
        }
      }
    }
    std::vector<const Lambda*> leaders(edges_.size());
    std::reverse(finished.begin(), finished.end());
    for (const Lambda* leader : finished) {
      for (std::vector<const Lambda*> pending{leader}; !pending.empty();) {
        const Lambda* lambda = pending.back();
        pending.pop_back();
        if (leaders[lambda->id] != nullptr || !entered[lambda->id]) continue;
        leaders[lambda->id] = leader;
        for (const Edge* use : users_[lambda->id]) {
          if (use->kind != EdgeKind::kValue) pending.push_back(use->from);
        }
      }
    }
    return leaders;
  }

  void CheckRecursion(const std::vector<Lambda*>& blocking) const {
    const std::vector<const Lambda*> leaders = Components(blocking);
    for (const Lambda* lambda : blocking) {
      for (const Edge& call : edges_[lambda->id]) {
        if ((call.kind != EdgeKind::kCall && call.kind != EdgeKind::kThread) ||
            leaders[call.to->id] != leaders[lambda->id])
          continue;
        Fail(call, CallsBetween(call.to, lambda),
             "may block, and is part of a recursion that is not by tail calls, so the thread's "
             "state has no bound");
      }
    }
  }

  Chain CallsBetween(const Lambda* first, const Lambda* last) const {
    std::map<const Lambda*, const Edge*> toward{{last, nullptr}};
    std::vector<const Lambda*> found{last};
    for (std::size_t next = 0; !toward.contains(first); ++next) {
      for (const Edge* use : users_[found.at(next)->id]) {
        if (use->kind != EdgeKind::kValue && toward.emplace(use->from, use).second)
          found.push_back(use->from);
      }
    }
    Chain chain;
    for (const Edge* step = toward[first]; step != nullptr; step = toward[step->to])
      chain.push_back(step);
    return chain;
  }

  [[noreturn]] void Fail(const Edge& culprit, const Chain& back, const std::string& why) const {
    Chain chain{&culprit};
    do {
      chain.push_back(from_thread_[chain.back()->from->id]);
    } while (chain.back()->kind != EdgeKind::kThread);
    std::reverse(chain.begin(), chain.end());
    chain.insert(chain.end(), back.begin(), back.end());
    const Lambda* named = culprit.to;
    for (const Edge* step : back) {
      if (named->is_thread || named->is_catch_body) named = step->to;
    }
    Chain to_wait;
    for (const Edge* step = toward_wait_[named->id]; step != nullptr;
         step = toward_wait_[step->to->id]) {
      to_wait.push_back(step);
    }
    const std::string waits = DescribeChain(to_wait);
    throw CompileError(culprit.at, Quoted(named->name) + " " + why + DescribeChain(chain) +
                                       (waits.empty() ? "" : "\nand it blocks because it" + waits));
  }

  Program& program_;
  std::multimap<const Global*, Lambda*> closures_in_globals_;
  // These four are indexed by `Lambda::id`. `toward_wait_` has the first edge of a shortest path
  // from the function to `$wait`, and `from_thread_` the last edge of a shortest path from a thread
  // to it.
  std::vector<std::vector<Edge>> edges_{program_.lambdas.size()};
  std::vector<Chain> users_{edges_.size()};
  Chain toward_wait_ = Chain(edges_.size());
  Chain from_thread_ = Chain(edges_.size());
  std::vector<Lambda*> reached_;
};

}  // namespace

std::vector<Lambda*> FindSuspendable(Program& program) { return CallGraph(program).Suspendable(); }

}  // namespace hh::compiler
