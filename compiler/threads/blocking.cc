#include "compiler/threads/blocking.h"

#include <algorithm>
#include <map>
#include <string>

#include "compiler/ir/walk.h"

namespace hh::compiler {
namespace {

struct Mention {
  enum class As : std::uint8_t { kTailCall, kCall, kThread, kValue };

  As as;
  Position at;
  Lambda* from;
  Lambda* to;
};
using As = Mention::As;
using Chain = std::vector<const Mention*>;

// The library's inner workings and the compiler's own functions are left out.
std::string Described(const Chain& chain) {
  std::string text;
  for (const Mention* step : chain) {
    const std::string_view name = step->to->name;
    if (name.starts_with('$') || step->at.source == nullptr || step->at.source->is_library())
      continue;
    text += "\n  " + step->at.Place() + ": ";
    if (step->as == As::kThread) {
      text += "a thread starts";
    } else if (step->to->is_protected) {
      text += "a catch starts";
    } else {
      text += (step->as == As::kValue ? "uses " : "calls ") + Quoted(name);
    }
  }
  return text;
}

class CallGraph {
 public:
  explicit CallGraph(Program& program) : program_(program) {
    for (const Unit& unit : program.units) {
      const Expr& set = *unit.lambda->body;
      if (unit.role != Unit::Role::kFunction && set.kind == ExprKind::kSetGlobal &&
          set.items[0]->kind == ExprKind::kClosure) {
        set_to_.emplace(set.global, set.items[0]->lambda);
      }
    }
    for (Lambda& lambda : program.lambdas) Survey(lambda, *lambda.body, true);
    for (const auto& mentions : mentions_) {
      for (const Mention& mention : mentions) users_[mention.to->id].push_back(&mention);
    }
    FindBlocking();
    FindReached();
  }

  std::vector<Lambda*> Suspendable() const {
    std::vector<Lambda*> found;
    for (Lambda* lambda : reached_) {
      for (const Mention& mention : mentions_[lambda->id]) {
        if (mention.as != As::kValue || !Blocks(mention.to)) continue;
        Fail(mention, {}, "may block, so a thread cannot use it as a value; call it directly");
      }
      if (Blocks(lambda)) found.push_back(lambda);
    }
    CheckRecursion(found);
    return found;
  }

 private:
  void Survey(Lambda& lambda, const Expr& expr, bool is_tail) {
    const auto mention = [&](As as, Lambda* to) {
      mentions_[lambda.id].push_back({as, expr.at, &lambda, to});
    };
    if (expr.kind == ExprKind::kCall) mention(is_tail ? As::kTailCall : As::kCall, expr.lambda);
    if (expr.kind == ExprKind::kClosure)
      mention(expr.lambda->is_thread ? As::kThread : As::kValue, expr.lambda);
    if (expr.kind == ExprKind::kGlobal) {
      for (auto [it, end] = set_to_.equal_range(expr.global); it != end; ++it)
        mention(As::kValue, it->second);
    }
    for (std::size_t i = 0; i < expr.items.size(); ++i) {
      Survey(lambda, *expr.items[i], is_tail && PassesOnTail(expr, i));
    }
  }

  bool Blocks(const Lambda* lambda) const {
    return lambda == program_.threads.wait || toward_wait_[lambda->id] != nullptr;
  }

  void FindBlocking() {
    std::vector<const Lambda*> found{program_.threads.wait};
    for (std::size_t next = 0; next < found.size(); ++next) {
      for (const Mention* use : users_[found[next]->id]) {
        if (use->as > As::kCall || Blocks(use->from)) continue;
        toward_wait_[use->from->id] = use;
        found.push_back(use->from);
      }
    }
  }

  void FindReached() {
    const auto reach = [&](const Mention& mention) {
      if (from_thread_[mention.to->id] != nullptr) return;
      from_thread_[mention.to->id] = &mention;
      reached_.push_back(mention.to);
    };
    for (const auto& mentions : mentions_) {
      for (const Mention& mention : mentions) {
        if (mention.as == As::kThread) reach(mention);
      }
    }
    for (std::size_t next = 0; next < reached_.size();) {
      for (const Mention& mention : mentions_[reached_[next++]->id]) reach(mention);
    }
  }

  // Names one member of each strongly connected component, by Kosaraju's method.
  std::vector<const Lambda*> Components(const std::vector<Lambda*>& lambdas) const {
    std::vector<const Lambda*> finished;
    std::vector<bool> entered(mentions_.size());
    std::vector<std::pair<const Lambda*, std::size_t>> path;
    const auto enter = [&](const Lambda* lambda) {
      if (!entered[lambda->id]) path.emplace_back(lambda, 0);
      entered[lambda->id] = true;
    };
    for (const Lambda* root : lambdas) {
      for (enter(root); !path.empty();) {
        auto& [lambda, next] = path.back();
        if (next == mentions_[lambda->id].size()) {
          finished.push_back(lambda);
          path.pop_back();
        } else if (const Mention& call = mentions_[lambda->id][next++]; call.as != As::kValue) {
          enter(call.to);
        }
      }
    }
    std::vector<const Lambda*> leaders(mentions_.size());
    std::reverse(finished.begin(), finished.end());
    for (const Lambda* leader : finished) {
      for (std::vector<const Lambda*> pending{leader}; !pending.empty();) {
        const Lambda* lambda = pending.back();
        pending.pop_back();
        if (leaders[lambda->id] != nullptr || !entered[lambda->id]) continue;
        leaders[lambda->id] = leader;
        for (const Mention* use : users_[lambda->id]) {
          if (use->as != As::kValue) pending.push_back(use->from);
        }
      }
    }
    return leaders;
  }

  void CheckRecursion(const std::vector<Lambda*>& blocking) const {
    const std::vector<const Lambda*> leaders = Components(blocking);
    for (const Lambda* lambda : blocking) {
      for (const Mention& call : mentions_[lambda->id]) {
        if ((call.as != As::kCall && call.as != As::kThread) ||
            leaders[call.to->id] != leaders[lambda->id])
          continue;
        Fail(call, CallsBetween(call.to, lambda),
             "may block, and is part of a recursion that is not by tail calls, so the thread's "
             "state has no bound");
      }
    }
  }

  Chain CallsBetween(const Lambda* first, const Lambda* last) const {
    std::map<const Lambda*, const Mention*> toward{{last, nullptr}};
    std::vector<const Lambda*> found{last};
    for (std::size_t next = 0; !toward.contains(first); ++next) {
      for (const Mention* use : users_[found.at(next)->id]) {
        if (use->as != As::kValue && toward.emplace(use->from, use).second)
          found.push_back(use->from);
      }
    }
    Chain chain;
    for (const Mention* step = toward[first]; step != nullptr; step = toward[step->to])
      chain.push_back(step);
    return chain;
  }

  [[noreturn]] void Fail(const Mention& fault, const Chain& back, const std::string& why) const {
    Chain chain{&fault};
    do {
      chain.push_back(from_thread_[chain.back()->from->id]);
    } while (chain.back()->as != As::kThread);
    std::reverse(chain.begin(), chain.end());
    chain.insert(chain.end(), back.begin(), back.end());
    const Lambda* named = fault.to;
    for (const Mention* step : back) {
      if (named->is_thread || named->is_protected) named = step->to;
    }
    Chain to_wait;
    for (const Mention* step = toward_wait_[named->id]; step != nullptr;
         step = toward_wait_[step->to->id]) {
      to_wait.push_back(step);
    }
    const std::string waits = Described(to_wait);
    throw CompileError(fault.at, Quoted(named->name) + " " + why + Described(chain) +
                                     (waits.empty() ? "" : "\nand it blocks because it" + waits));
  }

  Program& program_;
  std::multimap<const Global*, Lambda*> set_to_;
  // These four are by `Lambda::id`. The last two hold the steps of shortest chains.
  std::vector<std::vector<Mention>> mentions_{program_.lambdas.size()};
  std::vector<Chain> users_{mentions_.size()};
  Chain toward_wait_ = Chain(mentions_.size());
  Chain from_thread_ = Chain(mentions_.size());
  std::vector<Lambda*> reached_;
};

}  // namespace

std::vector<Lambda*> FindSuspendable(Program& program) { return CallGraph(program).Suspendable(); }

}  // namespace hh::compiler
