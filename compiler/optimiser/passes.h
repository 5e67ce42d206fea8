// The optimiser's passes, each in the file of its name. Evaluation has a header of its own.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "compiler/ir/properties.h"
#include "compiler/ir/reachability.h"
#include "compiler/ir/walk.h"

namespace hh::compiler {

// The code that can run, at the time when this is constructed.
struct LiveCode {
  explicit LiveCode(Program& program);

  Reachability reachability;
  std::vector<Lambda*> statements;  // Including tests, in the order of the source.
  std::vector<Lambda*> lambdas;     // The statements and their functions, callees first.
};

// Puts a function's body in place of its only call, or of any call if the body is small.
class Inliner {
 public:
  Inliner(Program& program, const LiveCode& live, bool favours_size);

  // Call it for each of `LiveCode::lambdas` in turn. Returns whether it changed anything.
  bool InlineInto(Lambda& caller);

 private:
  bool IsWorthInlining(const node::Call& call, bool is_tail) const;
  void Visit(Expr*& expr, std::size_t depth, bool is_tail);
  Expr* Expand(const node::Call& call, Position at);
  const Position* ChainTo(const Position* chain);

  Program& program_;
  const LiveCode& live_;
  std::size_t small_;  // A body of at most so many expressions is inlined at every call.
  // Both are indexed by `Lambda::id`. A function is inlinable once `InlineInto` has processed it,
  // unless it refers to itself.
  std::vector<int> calls_ = std::vector<int>(program_.lambdas.size());
  std::vector<bool> inlinable_ = std::vector<bool>(calls_.size());

  // The state for the current caller and call.
  Lambda* caller_ = nullptr;
  bool changed_ = false;

  std::map<const Position*, const Position*> chains_;
};

// Replaces a variable by its value, if the value is trivial or if its only use follows directly.
void PropagateLocals(Program& program, Lambda& lambda);
// Removes a parameter that gets the same constant from every call.
void PropagateArguments(Program& program);

// Constant folding: computes operations and branches on constants. An operation that would fail is
// left for the VM.
void Fold(Program& program, Lambda& lambda);

// Dead code elimination: removes expressions that have no effect and whose values are not used.
void Prune(Lambda& lambda);

// Common subexpression elimination: computes a repeated expression only once.
void ShareSubexpressions(Program& program, Lambda& lambda);

// Makes a function of code that is repeated, where that is shorter.
void Outline(Program& program);

}  // namespace hh::compiler
