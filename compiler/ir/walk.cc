#include "compiler/ir/walk.h"

namespace hh::compiler {

void ForEach(Expr& expr, const std::function<void(Expr&)>& visit) {
  visit(expr);
  for (Expr* child : expr.children()) ForEach(*child, visit);
}

void Rewrite(Expr*& expr, const std::function<Expr*(Expr*)>& rewrite) {
  for (Expr*& child : expr->children()) Rewrite(child, rewrite);
  expr = rewrite(expr);
}

std::size_t CountNodes(const Expr& expr, std::size_t limit) {
  std::size_t size = 1;
  for (const Expr* child : expr.children()) {
    if (size > limit) break;
    size += CountNodes(*child, limit - size);
  }
  return size;
}

Expr* CopyTree(Program& program, const Expr& expr, const Lambda* owner, Renaming& renaming) {
  Expr* copy = program.Add(expr);
  if (const Variable* variable = VariableOf(expr)) {
    if (expr.Is<node::Bind>()) renaming[variable] = program.NewVariable(owner);
    if (const auto found = renaming.find(variable); found != renaming.end())
      SetVariable(*copy, found->second);
  }
  for (Expr*& child : copy->children()) child = CopyTree(program, *child, owner, renaming);
  return copy;
}

}  // namespace hh::compiler
