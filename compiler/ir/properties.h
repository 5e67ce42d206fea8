// Facts about expressions that several passes need.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compiler/ir/expr.h"

namespace hh::compiler {

// Whether it is a literal, or a function that captures nothing.
bool IsConstant(const Expr* expr);
// Whether it is a constant or a local variable. Those have no effect, cannot fail, and may be
// repeated.
bool IsTrivial(const Expr* expr);
// Whether the node only makes a value: it has no side effect and no error to raise. Its children
// are not looked at.
bool HasNoEffect(const Expr& expr);
// Returns how many of its first children are always evaluated, in order, before the node does
// anything itself.
std::size_t CountLeadingChildren(const Expr& expr);
// Whether the child at `index` is in tail position whenever `expr` is.
bool IsTailChild(const Expr& expr, std::size_t index);
// Whether `child` is the body of the `catch` that `parent` is. No pass may replace that call.
bool IsCatchBody(const Expr& parent, const Expr* child);
// Returns a number that tells apart nodes of one kind by their operator or literal value. It
// ignores children, variables, globals, functions and tags.
std::uint32_t OperationKey(const Expr& expr);
// Whether both apply the same operations to the same variables and constants.
bool AreEqual(const Expr& a, const Expr& b);

}  // namespace hh::compiler
