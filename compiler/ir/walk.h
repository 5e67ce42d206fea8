// Ways over the lifted program that several passes share.
#pragma once

#include <functional>

#include "compiler/ir/program.h"

namespace hh::compiler {

// Parents first.
void ForEach(Expr& expr, const std::function<void(Expr&)>& visit);
// Children first. What `rewrite` returns takes the expression's place.
void Rewrite(Expr*& expr, const std::function<Expr*(Expr*)>& rewrite);
// The number of expressions, or just above `most` if there are more.
std::size_t CountNodes(const Expr& expr, std::size_t limit);

// A literal, or a function that captures nothing.
bool IsConstant(const Expr* expr);
// A constant or a variable: it has no effect, cannot fail, and may be repeated.
bool IsTrivial(const Expr* expr);
// Whether all that it does itself, its items apart, is to make a value.
bool HasNoEffect(const Expr& expr);
// How many of its items are always evaluated, in order, before it does anything itself.
std::size_t CountLeadingChildren(const Expr& expr);
// Whether its item `index` is in tail position if `expr` is.
bool IsTailChild(const Expr& expr, std::size_t index);
// The same operation on the same variables and constants.
bool AreEqual(const Expr& a, const Expr& b);

}  // namespace hh::compiler
