#include <algorithm>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

// These bound the growth of a body, and with it the depth that later passes recurse to.
constexpr std::size_t kLargestInlined = 300;
constexpr std::size_t kMaxCallDepth = 200;
// Each copy of a body copies its chains of call sites too.
constexpr int kLongestChain = 16;

int ChainLength(const Position& at) {
  return at.inlined_at == nullptr ? 0 : 1 + ChainLength(*at.inlined_at);
}

bool IsCall(const Expr& expr) {
  return expr.kind == ExprKind::kCall || expr.kind == ExprKind::kCallValue;
}

// Whether it makes a call in tail position, or with `in_tail` false one elsewhere.
bool HasCall(const Expr& expr, bool in_tail, bool is_tail = true) {
  if (IsCall(expr) ? is_tail == in_tail : expr.op == Op::kApply && !in_tail) return true;
  for (std::size_t i = 0; i < expr.items.size(); ++i) {
    if (HasCall(*expr.items[i], in_tail, is_tail && IsTailChild(expr, i))) return true;
  }
  return false;
}

// Whether the callee, once inlined, will need no slots of its own.
bool KeepsNothing(const Expr& call) {
  Expr& body = *call.lambda->body;
  const std::vector<Variable*> inputs = call.lambda->Inputs();
  std::vector<const Variable*> computed;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!IsTrivial(call.items[i])) computed.push_back(inputs[i]);
  }
  bool binds = false;
  std::vector<const Variable*> read;
  ForEach(body, [&](Expr& expr) {
    binds = binds || expr.kind == ExprKind::kBind;
    if (std::count(computed.begin(), computed.end(), expr.variable) > 0)
      read.push_back(expr.variable);
  });
  // Arguments that are only handed on, in their order, go straight to their places.
  const bool hands_on =
      IsCall(body) && std::all_of(body.items.begin(), body.items.end(), IsTrivial);
  return !binds && (computed.empty() || (hands_on && read == computed));
}

}  // namespace

Inliner::Inliner(Program& program, const LiveCode& live, bool favours_size)
    : program_(program), live_(live), small_(favours_size ? 4 : 7) {
  for (const Lambda* lambda : live.lambdas) {
    ForEach(*lambda->body, [&](Expr& expr) {
      if (expr.kind == ExprKind::kCall) ++calls_[expr.lambda->id];
    });
  }
}

bool Inliner::InlineInto(Lambda& caller) {
  caller_ = &caller;
  changed_ = false;
  Visit(caller.body, 0, !caller.name.empty());  // A statement has no name, and no tail.
  bool is_inlinable = true;
  ForEach(*caller.body, [&](Expr& expr) {
    is_inlinable = is_inlinable && expr.lambda != &caller && ChainLength(expr.at) < kLongestChain;
  });
  if (is_inlinable) inlinable_[caller.id] = true;
  return changed_;
}

bool Inliner::IsWorthInlining(const Expr& call, bool is_tail) const {
  const Lambda* callee = call.lambda;
  if (!inlinable_[callee->id]) return false;
  const bool is_only_use = !live_.reachability.Escapes(callee) && calls_[callee->id] == 1;
  if (CountNodes(*callee->body, kLargestInlined) > (is_only_use ? kLargestInlined : small_))
    return false;
  // A tail call lets go of all that its caller holds, and inlining must not keep that alive:
  // neither by replacing one with code that waits for a call, nor by moving one out of tail
  // position.
  return is_tail ? !HasCall(*callee->body, false)
                 : !HasCall(*callee->body, true) || KeepsNothing(call);
}

void Inliner::Visit(Expr*& expr, std::size_t depth, bool is_tail) {
  // The protected form of a `catch` must stay a call.
  for (std::size_t i = expr->kind == ExprKind::kCatch ? 1 : 0; i < expr->items.size(); ++i) {
    Visit(expr->items[i], depth + 1, is_tail && IsTailChild(*expr, i));
  }
  if (expr->kind == ExprKind::kCall && depth < kMaxCallDepth && IsWorthInlining(*expr, is_tail)) {
    expr = Expand(*expr);
    changed_ = true;
  }
}

Expr* Inliner::Expand(const Expr& call) {
  renamed_.clear();
  chains_ = {{nullptr, &program_.call_sites.emplace_back(call.at)}};
  std::vector<Expr*> items;
  for (const Variable* input : call.lambda->Inputs()) {
    Variable* variable = renamed_[input] = program_.NewVariable(caller_);
    items.push_back(program_.Bind(variable, call.items[items.size()]));
  }
  items.push_back(Copy(*call.lambda->body));
  if (calls_[call.lambda->id] > 1) {
    ForEach(*items.back(), [&](Expr& expr) {
      if (expr.kind == ExprKind::kCall) ++calls_[expr.lambda->id];
    });
  }
  return items.size() == 1 ? items[0]
                           : program_.Add({ExprKind::kSequence, call.at, std::move(items)});
}

Expr* Inliner::Copy(const Expr& expr) {
  Expr* copy = program_.Add(expr);
  copy->at.inlined_at = ChainTo(expr.at.inlined_at);
  if (expr.kind == ExprKind::kBind) renamed_[expr.variable] = program_.NewVariable(caller_);
  if (expr.variable != nullptr) copy->variable = renamed_.at(expr.variable);
  for (Expr*& item : copy->items) item = Copy(*item);
  return copy;
}

// `chain` with the call at hand added at its end.
const Position* Inliner::ChainTo(const Position* chain) {
  if (const auto known = chains_.find(chain); known != chains_.end()) return known->second;
  Position site = *chain;
  site.inlined_at = ChainTo(chain->inlined_at);
  return chains_[chain] = &program_.call_sites.emplace_back(site);
}

}  // namespace hh::compiler
