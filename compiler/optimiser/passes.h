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

// What can run, as the program now stands.
struct LiveCode {
  explicit LiveCode(Program& program);

  Reachability reachability;
  std::vector<Lambda*> statements;  // Tests included, in the order of the source.
  std::vector<Lambda*> lambdas;     // Those and their functions, callees first.
};

// Puts a function's body in place of its only call, or of any call if the body is small.
class Inliner {
 public:
  Inliner(Program& program, const LiveCode& live, bool favours_size);

  // Call it for each of the survey's functions in turn. Returns whether it changed anything.
  bool InlineInto(Lambda& caller);

 private:
  bool IsWorthInlining(const node::Call& call, bool is_tail) const;
  void Visit(Expr*& expr, std::size_t depth, bool is_tail);
  Expr* Expand(const node::Call& call, Position at);
  const Position* ChainTo(const Position* chain);

  Program& program_;
  const LiveCode& live_;
  std::size_t small_;
  std::vector<int> calls_ = std::vector<int>(program_.lambdas.size());  // By `Lambda::id`.
  std::vector<bool> inlinable_ =
      std::vector<bool>(calls_.size());  // Those done that do not call themselves.

  // Of the caller and the call at hand.
  Lambda* caller_ = nullptr;
  bool changed_ = false;

  std::map<const Position*, const Position*> chains_;
};

// Replaces a variable by its value, where that is trivial or is used just once and at once.
void PropagateLocals(Program& program, Lambda& lambda);
// Removes a parameter that gets the same constant from every call.
void PropagateArguments(Program& program);

// Works out what constants decide. An operation that would fail is left for the VM.
void Fold(Program& program, Lambda& lambda);

// Removes what has no effect and whose value is not used.
void Prune(Lambda& lambda);

// Computes a repeated expression once.
void ShareSubexpressions(Program& program, Lambda& lambda);

// Makes a function of code that is repeated, where that is shorter.
void Outline(Program& program);

}  // namespace hh::compiler
