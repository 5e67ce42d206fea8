// The program after analysis: its top-level forms, functions, variables and constants. `Program`
// owns them all, so passes refer to them with plain pointers.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/ir/constants.h"
#include "compiler/ir/expr.h"
#include "compiler/ir/form.h"

namespace hh::compiler {

struct TopLevel;

struct TestHeader {
  enum class Expects : std::uint8_t { kChecks, kError, kOutput };

  std::string_view name;
  Expects expects;
  std::string_view text;  // What the error must contain, or the exact output.
};

enum class Origin : std::uint8_t { kProgram, kLibrary };

// A parameter or a local `set`. It is bound once and never changes.
struct Variable {
  const Lambda* owner;
  std::size_t id;  // The index into `Program::variables`.
};

struct Global {
  // The `set` of a library global, which an image runs only if it uses the global.
  TopLevel* initializer = nullptr;
  // During analysis, whether a top-level form above the current one sets it.
  bool is_set = false;
  // Its value, if the optimiser has computed that and nothing reads the global before it is set.
  const Expr* constant = nullptr;
};

// A function, the body of a `catch`, or one top-level statement. After lifting, it uses only its
// own variables.
struct Lambda {
  std::size_t arity() const { return parameters.size() - (has_rest ? 1 : 0); }

  // Whether the compiler made this function out of a part of another, so that backtraces and
  // profiles should not show it as a function.
  bool IsPartOfAnother() const { return is_thread || is_catch_body; }

  // Returns what a direct call passes: the parameters, and then the captures.
  std::vector<Variable*> Inputs() const {
    std::vector<Variable*> inputs = parameters;
    inputs.insert(inputs.end(), captures.begin(), captures.end());
    return inputs;
  }

  std::string_view name;
  Position at;
  std::uint32_t id;  // The index into `Program::lambdas`.
  std::vector<Variable*> parameters{};
  bool has_rest = false;
  std::vector<Variable*> captures{};  // Filled in by lifting.
  Expr* body = nullptr;
  std::string_view test{};  // The name of the test that it is, or is part of.
  bool is_catch_body = false;
  bool is_thread = false;  // It is an operand of `run-threads`.
  // The optimiser made it from repeated code. It has no source positions, so it is never tail
  // called: a backtrace needs the caller's frame.
  bool is_outlined = false;
};

// An unknown name or a missing builtin. It is reported only if an image needs the code that has it.
struct DeferredError {
  const Form* name;
  std::string missing_builtin{};  // The whole message; empty for an unknown name.
  std::vector<std::string_view> locals{};
};

// A top-level form. An image includes it or leaves it out as a whole.
struct TopLevel {
  enum class Role : std::uint8_t { kFunction, kStatement, kLibraryGlobal, kTest };

  // Another top-level form that this one needs, and the name that refers to it.
  struct Use {
    const TopLevel* top_level;
    const Form* name;
  };

  Role role;
  Origin origin;
  Lambda* lambda;
  std::optional<TestHeader> test{};
  std::vector<Use> uses{};
  std::vector<DeferredError> deferred_errors{};  // Only the first of each kind is kept.
};

// Markers that a blocking call returns in place of a value: the thread was suspended, or the body
// of a `catch` threw. No program can write these symbols. stdlib/tasks/thread.hl returns the first.
inline constexpr std::string_view kSuspended = "$suspended";
inline constexpr std::string_view kCaught = "$caught";

// The definitions in stdlib/tasks/thread.hl that generated code uses. All are null unless the
// program uses `run-threads`.
struct ThreadSupport {
  Lambda* wait = nullptr;
  Lambda* suspend = nullptr;
  Lambda* keep = nullptr;
  Lambda* resume = nullptr;
  Lambda* back_to = nullptr;
  Global* in_thread = nullptr;
};

struct Program {
  Expr* Add(Expr expr);
  template <typename Node>
  Expr* Add(Position at, Node node) {
    return Add(Expr(at, std::move(node)));
  }

  // Shorthands for the commonest nodes.
  Expr* Integer(Position at, std::int32_t value);
  Expr* Bool(Position at, bool is_true);
  Expr* Local(Position at, Variable* variable);
  Expr* Bind(Variable* variable, Expr* value);
  Expr* Sequence(Position at, Exprs steps);
  Expr* Call(Position at, Lambda* callee, Exprs arguments);
  // Returns a copy of `expr` that has the position `at`.
  Expr* CopyTo(Position at, Expr expr);

  Lambda* NewLambda(std::string_view name, Position at);
  Variable* NewVariable(const Lambda* owner);

  std::deque<TopLevel> top_levels;  // In source order.
  std::deque<Lambda> lambdas;
  std::deque<Variable> variables;
  std::deque<Global> globals;
  std::deque<Expr> exprs;
  // What `Position::inlined_at` points at.
  std::deque<Position> call_sites;
  Constants constants;
  ThreadSupport threads;
  // The rest is only for error messages and warnings.
  FormList unused_names;
  FormList absent_unix_names;
  std::map<std::string_view, Position> macro_names;
  std::set<std::string_view> top_level_names;
};

}  // namespace hh::compiler
