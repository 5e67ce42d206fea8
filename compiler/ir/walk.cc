#include "compiler/ir/walk.h"

#include <algorithm>

namespace hh::compiler {

void ForEach(Expr& expr, const std::function<void(Expr&)>& visit) {
  visit(expr);
  for (Expr* item : expr.items) ForEach(*item, visit);
}

void Rewrite(Expr*& expr, const std::function<Expr*(Expr*)>& rewrite) {
  for (Expr*& item : expr->items) Rewrite(item, rewrite);
  expr = rewrite(expr);
}

std::size_t CountNodes(const Expr& expr, std::size_t limit) {
  std::size_t size = 1;
  for (const Expr* item : expr.items) {
    if (size > limit) break;
    size += CountNodes(*item, limit - size);
  }
  return size;
}

bool IsConstant(const Expr* expr) {
  switch (expr->kind) {
    case ExprKind::kInteger:
    case ExprKind::kNil:
    case ExprKind::kTrue:
    case ExprKind::kDatum:
      return true;
    default:
      return expr->kind == ExprKind::kClosure && expr->items.empty();
  }
}

bool IsTrivial(const Expr* expr) { return IsConstant(expr) || expr->kind == ExprKind::kLocal; }

bool HasNoEffect(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kUnset:
    case ExprKind::kClosure:
    case ExprKind::kNot:
    case ExprKind::kIsKind:
    case ExprKind::kSame:
      return true;
    case ExprKind::kInstruction:
      return expr.op == Op::kCons || expr.op == Op::kTuple || expr.op == Op::kList;
    default:
      return IsTrivial(&expr);
  }
}

std::size_t CountLeadingChildren(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kSequence:
    case ExprKind::kIf:
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return 1;
    case ExprKind::kArithmetic:
      return 2;
    case ExprKind::kCatch:
      return 0;
    default:
      return expr.items.size();
  }
}

bool IsTailChild(const Expr& expr, std::size_t index) {
  switch (expr.kind) {
    case ExprKind::kIf:
      return index > 0;
    case ExprKind::kSequence:
    case ExprKind::kAnd:
    case ExprKind::kOr:
    case ExprKind::kCatch:
      return index + 1 == expr.items.size();
    default:
      return false;
  }
}

bool AreEqual(const Expr& a, const Expr& b) {
  return a.kind == b.kind && a.op == b.op && a.number == b.number && a.constant == b.constant &&
         a.variable == b.variable && a.global == b.global && a.lambda == b.lambda &&
         a.tag == b.tag &&
         std::equal(a.items.begin(), a.items.end(), b.items.begin(), b.items.end(),
                    [](const Expr* x, const Expr* y) { return AreEqual(*x, *y); });
}

}  // namespace hh::compiler
