// The expression tree. Analysis builds it with every name resolved, later passes rewrite it, and
// code generation reads it. An `Expr` is a source position and one of the structs in `node`.
//
// A node that has subexpressions lists them in `children()`, in the order of evaluation, so that a
// pass can walk the tree without knowing every kind of node.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "compiler/ir/builtin_id.h"
#include "compiler/ir/operators.h"
#include "compiler/ir/source.h"
#include "vm/value.h"

namespace hh::compiler {

class Expr;
struct Global;
struct Lambda;
struct Variable;

using Exprs = std::vector<Expr*>;
using ExprSpan = std::span<Expr*>;
using ConstExprSpan = std::span<Expr* const>;

namespace node {

struct Integer {
  std::int32_t value;
};

struct Nil {};
struct True {};

// Is passed in place of a captured variable whose `set` has not run yet.
struct Unset {};

// A string, a symbol or a structure in `Program::constants`.
struct Datum {
  Word constant;
};

// Reads a parameter or a local variable.
struct Local {
  Variable* variable;
};

// A local `set`. It occurs only as a step of a `Sequence`, and never as the last step.
struct Bind {
  ExprSpan children() { return {&value, 1}; }

  Variable* variable;
  Expr* value;
};

struct GetGlobal {
  Global* global;
};

struct SetGlobal {
  ExprSpan children() { return {&value, 1}; }

  Global* global;
  Expr* value;
};

struct Sequence {
  ExprSpan children() { return steps; }

  Exprs steps{};  // At least one. The last gives the value.
};

class If {
 public:
  If(Expr* condition, Expr* then, Expr* otherwise) : children_{condition, then, otherwise} {}

  Expr*& condition() { return children_[0]; }
  Expr* condition() const { return children_[0]; }
  Expr*& then() { return children_[1]; }
  Expr* then() const { return children_[1]; }
  Expr*& otherwise() { return children_[2]; }
  Expr* otherwise() const { return children_[2]; }
  ExprSpan children() { return children_; }

 private:
  std::array<Expr*, 3> children_;
};

// `and` or `or`, which stops at the first operand that decides the result.
struct Logical {
  ExprSpan children() { return operands; }

  LogicalOp op;
  Exprs operands{};  // At least one.
};

struct Not {
  ExprSpan children() { return {&operand, 1}; }

  Expr* operand;
};

// A type test, such as `int?`.
struct IsKind {
  ExprSpan children() { return {&operand, 1}; }

  Kind kind;
  Expr* operand;
};

// `eq?`
class Same {
 public:
  Same(Expr* left, Expr* right) : children_{left, right} {}

  Expr*& left() { return children_[0]; }
  Expr* left() const { return children_[0]; }
  Expr*& right() { return children_[1]; }
  Expr* right() const { return children_[1]; }
  ExprSpan children() { return children_; }

 private:
  std::array<Expr*, 2> children_;
};

class Compare {
 public:
  Compare(Comparison comparison, Expr* left, Expr* right)
      : comparison(comparison), children_{left, right} {}

  Expr*& left() { return children_[0]; }
  Expr* left() const { return children_[0]; }
  Expr*& right() { return children_[1]; }
  Expr* right() const { return children_[1]; }
  ExprSpan children() { return children_; }

  Comparison comparison;

 private:
  std::array<Expr*, 2> children_;
};

// Folds from the left. Each step is done, and may fail, before the next operand is evaluated.
struct Arithmetic {
  ExprSpan children() { return operands; }

  ArithmeticOp op;
  Exprs operands{};  // At least two.
};

struct Primitive {
  ExprSpan children() { return operands; }

  PrimitiveOp op;
  Exprs operands{};
};

// `tuple-index` with a constant index.
struct Field {
  ExprSpan children() { return {&tuple, 1}; }

  std::uint32_t index;
  Expr* tuple;
};

struct BuiltinCall {
  ExprSpan children() { return arguments; }

  BuiltinId id;
  std::uint8_t number;  // The index into the target's table of builtins.
  Exprs arguments{};
};

// A function as a value.
struct Closure {
  ExprSpan children() { return captures; }

  Lambda* lambda;
  Exprs captures{};  // Empty until lifting.
};

// A call of a known function. There is one argument for each parameter, so that of a rest parameter
// is a list. Lifting appends the callee's captures.
struct Call {
  ExprSpan children() { return arguments; }

  Lambda* callee;
  Exprs arguments{};
};

// A call of a function that is known only at run time.
class CallValue {
 public:
  explicit CallValue(Exprs function_and_arguments) : children_(std::move(function_and_arguments)) {}

  Expr* function() const { return children_.front(); }
  ConstExprSpan arguments() const { return ConstExprSpan(children_).subspan(1); }
  ExprSpan children() { return children_; }

 private:
  Exprs children_;
};

class Apply {
 public:
  Apply(Expr* function, Expr* list) : children_{function, list} {}

  Expr*& function() { return children_[0]; }
  Expr* function() const { return children_[0]; }
  Expr*& list() { return children_[1]; }
  Expr* list() const { return children_[1]; }
  ExprSpan children() { return children_; }

 private:
  std::array<Expr*, 2> children_;
};

// `body` must stay a `Call`, because the VM looks for a handler only at return addresses.
class Catch {
 public:
  Catch(std::string_view tag, Expr* body, Expr* handler) : tag(tag), children_{body, handler} {}

  Expr*& body() { return children_[0]; }
  Expr* body() const { return children_[0]; }
  Expr*& handler() { return children_[1]; }
  Expr* handler() const { return children_[1]; }
  ExprSpan children() { return children_; }

  std::string_view tag;

 private:
  std::array<Expr*, 2> children_;
};

struct Throw {
  std::string_view tag;
};

}  // namespace node

// clang-format off
// Every node but the first, which is left out so that the list can be joined with commas.
#define HH_OTHER_NODES(X)                                                                      \
  X(Nil) X(True) X(Unset) X(Datum) X(Local) X(Bind) X(GetGlobal) X(SetGlobal) X(Sequence)      \
  X(If) X(Logical) X(Not) X(IsKind) X(Same) X(Compare) X(Arithmetic) X(Primitive) X(Field)     \
  X(BuiltinCall) X(Closure) X(Call) X(CallValue) X(Apply) X(Catch) X(Throw)

#define HH_ENUMERATOR(name) , k##name
#define HH_ALTERNATIVE(name) , node::name
enum class ExprKind : std::uint8_t { kInteger HH_OTHER_NODES(HH_ENUMERATOR) };
using AnyNode = std::variant<node::Integer HH_OTHER_NODES(HH_ALTERNATIVE)>;
#undef HH_ALTERNATIVE
#undef HH_ENUMERATOR
// clang-format on

class Expr {
 public:
  template <typename Node>
  Expr(Position at, Node node) : at(at), node_(std::in_place_type<Node>, std::move(node)) {}
  // These are not inline, because a variant's are slow to compile. A copy shares the children.
  Expr(const Expr&);
  Expr(Expr&&) noexcept;
  Expr& operator=(const Expr&);
  ~Expr();

  ExprKind kind() const { return static_cast<ExprKind>(node_.index()); }

  template <typename Node>
  bool Is() const {
    return std::holds_alternative<Node>(node_);
  }

  // Throws if the expression is another kind of node.
  template <typename Node>
  Node& As() {
    return std::get<Node>(node_);
  }
  template <typename Node>
  const Node& As() const {
    return std::get<Node>(node_);
  }

  // Returns null if the expression is another kind of node.
  template <typename Node>
  Node* TryAs() {
    return std::get_if<Node>(&node_);
  }
  template <typename Node>
  const Node* TryAs() const {
    return std::get_if<Node>(&node_);
  }

  ExprSpan children();
  ConstExprSpan children() const { return const_cast<Expr*>(this)->children(); }

  Position at;
  bool was_evaluated = false;  // The optimiser has tried to compute it, and need not try again.

 private:
  AnyNode node_;
};

// Returns the function that `expr` calls directly or makes a closure of, or else null.
inline Lambda* FunctionOf(const Expr& expr) {
  if (const auto* call = expr.TryAs<node::Call>()) return call->callee;
  if (const auto* closure = expr.TryAs<node::Closure>()) return closure->lambda;
  return nullptr;
}

// Returns the variable that `expr` reads or binds, or else null.
inline Variable* VariableOf(const Expr& expr) {
  if (const auto* local = expr.TryAs<node::Local>()) return local->variable;
  if (const auto* bind = expr.TryAs<node::Bind>()) return bind->variable;
  return nullptr;
}

// `expr` must be a `Local` or a `Bind`.
void SetVariable(Expr& expr, Variable* variable);

bool IsInteger(const Expr& expr, std::int32_t value);
bool IsArithmetic(const Expr& expr, ArithmeticOp op);
bool IsPrimitive(const Expr& expr, PrimitiveOp op);
bool IsBuiltinCall(const Expr& expr, BuiltinId id);
bool IsCallOf(const Expr& expr, const Lambda* callee);
// Whether it is a `Call`, a `CallValue` or an `Apply`.
bool IsAnyCall(const Expr& expr);

}  // namespace hh::compiler
