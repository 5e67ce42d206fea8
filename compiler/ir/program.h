// The program after analysis: a tree of expressions in which every name is resolved.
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
  std::string_view text;  // What the error must mention, or the exact output.
};

enum class Origin : std::uint8_t {
  kProgram,
  kLibrary,
  // A file that starts with `($new-names)`. A program may define functions of the same names.
  kNewLibrary,
};

// A parameter or a local `set`. It is bound once and never changes.
struct Variable {
  const Lambda* owner;
  std::size_t id;  // Its place in `Program::variables`.
};

struct Global {
  TopLevel* initializer = nullptr;  // For the library's, which is left out when unused.
  bool is_set = false;              // By the top-level code analysed so far.
  const Expr* constant = nullptr;   // Its value, if that is known and never read before it is set.
};

// A function, a protected form of `catch`, or one top-level statement. After lifting it uses no
// variables but its own.
struct Lambda {
  std::size_t arity() const { return parameters.size() - (has_rest ? 1 : 0); }

  // Whether the source has it as part of another function, and not as a function of its own.
  bool IsPartOfAnother() const { return is_thread || is_catch_body; }

  // The parameters, then the captures: what a direct call passes.
  std::vector<Variable*> Inputs() const {
    std::vector<Variable*> inputs = parameters;
    inputs.insert(inputs.end(), captures.begin(), captures.end());
    return inputs;
  }

  std::string_view name;
  Position at;
  std::uint32_t id;  // Its place in `Program::lambdas`.
  std::vector<Variable*> parameters{};
  bool has_rest = false;
  std::vector<Variable*> captures{};  // Filled in by lifting.
  Expr* body = nullptr;
  std::string_view test{};     // The name of the test that it is, or is part of.
  bool is_catch_body = false;  // The form of a `catch`.
  bool is_thread = false;      // An operand of `run-threads`.
  bool is_outlined = false;    // Cut out of its callers, whose frames must stay to say where.
};

// An error that counts only if the program can reach it.
struct DeferredError {
  const Form* name;
  std::string missing_builtin{};  // The whole message; empty for an unknown name.
  std::vector<std::string_view> locals{};
};

// A top-level form: what is kept or left out as a whole.
struct TopLevel {
  enum class Role : std::uint8_t { kFunction, kStatement, kLibraryGlobal, kTest };

  struct Use {
    const TopLevel* top_level;
    const Form* name;
  };

  Role role;
  Origin origin;
  Lambda* lambda;
  std::optional<TestHeader> test{};
  std::vector<Use> uses{};
  std::vector<DeferredError> deferred_errors{};  // At most one of each kind.
};

// Two symbols that no program can spell. stdlib/thread.hl knows the first.
inline constexpr std::string_view kSuspended = "$suspended";
inline constexpr std::string_view kCaught = "$caught";

// What stdlib/thread.hl offers the compiler. Null in a program that does not say `run-threads`.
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
  std::deque<Position> call_sites;
  Constants constants;
  ThreadSupport threads;
  // For error messages.
  FormList unused_names;
  FormList absent_unix_names;
  std::map<std::string_view, Position> macro_names;
  std::set<std::string_view> top_level_names;
};

}  // namespace hh::compiler
