#include <algorithm>
#include <optional>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

// Returns nothing unless `expr` is a constant.
std::optional<bool> TruthOf(const Expr* expr) {
  if (!IsConstant(expr)) return std::nullopt;
  return !expr->Is<node::Nil>() && !IsInteger(*expr, 0);
}

// Removes the operands after a constant that decides the result, and the constants that do not.
Expr* FoldLogical(Expr* expr) {
  Exprs& operands = expr->As<node::Logical>().operands;
  const bool decides = DecidingTruth(expr->As<node::Logical>().op);
  const auto last = std::find_if(operands.begin(), operands.end() - 1,
                                 [&](const Expr* operand) { return TruthOf(operand) == decides; });
  operands.erase(last + 1, operands.end());
  operands.erase(std::remove_if(operands.begin(), operands.end() - 1, IsConstant),
                 operands.end() - 1);
  return operands.size() == 1 ? operands[0] : expr;
}

// Combines the leading operands for as long as they are integers.
Expr* FoldArithmetic(Program& program, Expr* expr) {
  auto& [op, operands] = expr->As<node::Arithmetic>();
  while (operands.size() > 1) {
    const auto* left = operands[0]->TryAs<node::Integer>();
    const auto* right = operands[1]->TryAs<node::Integer>();
    if (left == nullptr || right == nullptr) break;
    const auto [bits, error] = Calculate(op, left->value, right->value);
    if (error != Error::kNone) break;
    operands.erase(operands.begin());
    operands[0] = program.Integer(expr->at, arithmetic::Signed(bits));
  }
  return operands.size() == 1 ? operands[0] : expr;
}

Expr* FoldCompare(Program& program, Expr* expr) {
  const auto& compare = expr->As<node::Compare>();
  const auto* left = compare.left()->TryAs<node::Integer>();
  const auto* right = compare.right()->TryAs<node::Integer>();
  if (left == nullptr || right == nullptr) return expr;
  return program.Bool(expr->at, Holds(compare.comparison, left->value, right->value));
}

Expr* Folded(Program& program, Expr* expr) {
  if (const auto* branch = expr->TryAs<node::If>()) {
    const std::optional<bool> truth = TruthOf(branch->condition());
    if (!truth) return expr;
    return *truth ? branch->then() : branch->otherwise();
  }
  if (const auto* negation = expr->TryAs<node::Not>()) {
    const std::optional<bool> truth = TruthOf(negation->operand);
    return truth ? program.Bool(expr->at, !*truth) : expr;
  }
  if (expr->Is<node::Logical>()) return FoldLogical(expr);
  if (expr->Is<node::Compare>()) return FoldCompare(program, expr);
  if (expr->Is<node::Arithmetic>()) return FoldArithmetic(program, expr);
  return expr;
}

}  // namespace

void Fold(Program& program, Lambda& lambda) {
  Rewrite(lambda.body, [&](Expr* expr) { return Folded(program, expr); });
}

}  // namespace hh::compiler
