// Traversals of expression trees.
#pragma once

#include <cstddef>
#include <functional>
#include <unordered_map>

#include "compiler/ir/program.h"

namespace hh::compiler {

// Visits `expr` and everything below it, parents before children.
void ForEach(Expr& expr, const std::function<void(Expr&)>& visit);
// Visits children before parents, and replaces each expression by what `rewrite` returns for it.
void Rewrite(Expr*& expr, const std::function<Expr*(Expr*)>& rewrite);
// Returns the number of expressions in the tree. It stops counting once that is above `limit`.
std::size_t CountNodes(const Expr& expr, std::size_t limit);

using Renaming = std::unordered_map<const Variable*, Variable*>;

// Returns a deep copy that uses the variables which `renaming` maps to. Each variable that is bound
// within `expr` gets a new one, which belongs to `owner` and is added to `renaming`.
Expr* CopyTree(Program& program, const Expr& expr, const Lambda* owner, Renaming& renaming);

}  // namespace hh::compiler
