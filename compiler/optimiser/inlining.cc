#include <algorithm>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

// These bound the growth of a body, and with it the depth that later passes recurse to.
constexpr std::size_t kLargestInlined = 300;
constexpr std::size_t kMaxCallDepth = 200;
// A limit on nested inlining, because each copy of a body also copies its `inlined_at` chains.
constexpr int kLongestChain = 16;

int ChainLength(const Position& at) {
  return at.inlined_at == nullptr ? 0 : 1 + ChainLength(*at.inlined_at);
}

// `Apply` is not among these, because it always keeps its caller's frame.
bool CanBeTailCall(const Expr& expr) { return expr.Is<node::Call>() || expr.Is<node::CallValue>(); }

// `is_tail` says whether `expr` itself is in tail position.
bool HasTailCall(const Expr& expr, bool is_tail = true) {
  if (!is_tail) return false;
  if (CanBeTailCall(expr)) return true;
  const ConstExprSpan children = expr.children();
  for (std::size_t i = 0; i < children.size(); ++i) {
    if (HasTailCall(*children[i], IsTailChild(expr, i))) return true;
  }
  return false;
}

bool HasNonTailCall(const Expr& expr, bool is_tail = true) {
  if (IsAnyCall(expr) && !(is_tail && CanBeTailCall(expr))) return true;
  const ConstExprSpan children = expr.children();
  for (std::size_t i = 0; i < children.size(); ++i) {
    if (HasNonTailCall(*children[i], is_tail && IsTailChild(expr, i))) return true;
  }
  return false;
}

// Whether the callee, once inlined, will need no stack slots of its own.
bool NeedsNoSlots(const node::Call& call) {
  Expr& body = *call.callee->body;
  const std::vector<Variable*> inputs = call.callee->Inputs();
  std::vector<const Variable*> computed;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!IsTrivial(call.arguments[i])) computed.push_back(inputs[i]);
  }
  bool binds = false;
  std::vector<const Variable*> read;
  ForEach(body, [&](Expr& expr) {
    binds = binds || expr.Is<node::Bind>();
    if (std::count(computed.begin(), computed.end(), VariableOf(expr)) > 0)
      read.push_back(VariableOf(expr));
  });
  // If the body only passes its arguments to another call, in their order, propagation will remove
  // the variables.
  const ConstExprSpan operands = body.children();
  const bool only_forwards =
      CanBeTailCall(body) && std::all_of(operands.begin(), operands.end(), IsTrivial);
  return !binds && (computed.empty() || (only_forwards && read == computed));
}

}  // namespace

Inliner::Inliner(Program& program, const LiveCode& live, bool favours_size)
    : program_(program), live_(live), small_(favours_size ? 4 : 7) {
  for (const Lambda* lambda : live.lambdas) {
    ForEach(*lambda->body, [&](Expr& expr) {
      if (expr.Is<node::Call>()) ++calls_[FunctionOf(expr)->id];
    });
  }
}

bool Inliner::InlineInto(Lambda& caller) {
  caller_ = &caller;
  changed_ = false;
  Visit(caller.body, 0, !caller.name.empty());  // A statement has no name and no tail position.
  bool is_inlinable = true;
  ForEach(*caller.body, [&](Expr& expr) {
    is_inlinable =
        is_inlinable && FunctionOf(expr) != &caller && ChainLength(expr.at) < kLongestChain;
  });
  if (is_inlinable) inlinable_[caller.id] = true;
  return changed_;
}

bool Inliner::IsWorthInlining(const node::Call& call, bool is_tail) const {
  const Lambda* callee = call.callee;
  if (!inlinable_[callee->id]) return false;
  const bool is_only_use = !live_.reachability.Escapes(callee) && calls_[callee->id] == 1;
  if (CountNodes(*callee->body, kLargestInlined) > (is_only_use ? kLargestInlined : small_))
    return false;
  // A tail call drops its caller's frame, so the data in that frame can be collected. Inlining must
  // not keep such data alive. So it may not replace a tail call by code that waits for another
  // call, nor move the callee's own tail call out of tail position while the callee's variables are
  // on the stack.
  return is_tail ? !HasNonTailCall(*callee->body)
                 : !HasTailCall(*callee->body) || NeedsNoSlots(call);
}

void Inliner::Visit(Expr*& expr, std::size_t depth, bool is_tail) {
  const ExprSpan children = expr->children();
  for (std::size_t i = 0; i < children.size(); ++i) {
    if (!IsCatchBody(*expr, children[i]))
      Visit(children[i], depth + 1, is_tail && IsTailChild(*expr, i));
  }
  const auto* call = expr->TryAs<node::Call>();
  if (call != nullptr && depth < kMaxCallDepth && IsWorthInlining(*call, is_tail)) {
    expr = Expand(*call, expr->at);
    changed_ = true;
  }
}

// Returns code that binds the arguments to new variables and then runs a copy of the callee's body.
Expr* Inliner::Expand(const node::Call& call, Position at) {
  chains_ = {{nullptr, &program_.call_sites.emplace_back(at)}};
  Renaming renaming;
  Exprs steps;
  for (const Variable* input : call.callee->Inputs()) {
    Variable* variable = renaming[input] = program_.NewVariable(caller_);
    steps.push_back(program_.Bind(variable, call.arguments[steps.size()]));
  }
  Expr* body = CopyTree(program_, *call.callee->body, caller_, renaming);
  // If this was the only call, the calls in the body have moved and are no more than before.
  const bool duplicates_calls = calls_[call.callee->id] > 1;
  ForEach(*body, [&](Expr& expr) {
    expr.at.inlined_at = ChainTo(expr.at.inlined_at);
    if (duplicates_calls && expr.Is<node::Call>()) ++calls_[FunctionOf(expr)->id];
  });
  if (steps.empty()) return body;
  steps.push_back(body);
  return program_.Sequence(at, std::move(steps));
}

// Returns a copy of the `inlined_at` chain `chain`, with the current call added at its end.
const Position* Inliner::ChainTo(const Position* chain) {
  if (const auto known = chains_.find(chain); known != chains_.end()) return known->second;
  Position site = *chain;
  site.inlined_at = ChainTo(chain->inlined_at);
  return chains_[chain] = &program_.call_sites.emplace_back(site);
}

}  // namespace hh::compiler
