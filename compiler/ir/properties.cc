#include "compiler/ir/properties.h"

#include <algorithm>

namespace hh::compiler {
namespace {

bool OnlyAllocates(PrimitiveOp op) {
  switch (op) {
    case PrimitiveOp::kCons:
    case PrimitiveOp::kTuple:
    case PrimitiveOp::kList:
      return true;
    case PrimitiveOp::kCar:
    case PrimitiveOp::kCdr:
    case PrimitiveOp::kCheckSet:
    case PrimitiveOp::kHalt:
      return false;
  }
  Unreachable();
}

const Global* GlobalOf(const Expr& expr) {
  if (const auto* get = expr.TryAs<node::GetGlobal>()) return get->global;
  if (const auto* set = expr.TryAs<node::SetGlobal>()) return set->global;
  return nullptr;
}

std::string_view TagOf(const Expr& expr) {
  if (const auto* catcher = expr.TryAs<node::Catch>()) return catcher->tag;
  if (const auto* thrower = expr.TryAs<node::Throw>()) return thrower->tag;
  return {};
}

}  // namespace

bool IsConstant(const Expr* expr) {
  if (const auto* closure = expr->TryAs<node::Closure>()) return closure->captures.empty();
  return expr->Is<node::Integer>() || expr->Is<node::Nil>() || expr->Is<node::True>() ||
         expr->Is<node::Datum>();
}

bool IsTrivial(const Expr* expr) { return IsConstant(expr) || expr->Is<node::Local>(); }

bool HasNoEffect(const Expr& expr) {
  if (const auto* primitive = expr.TryAs<node::Primitive>()) return OnlyAllocates(primitive->op);
  return IsTrivial(&expr) || expr.Is<node::Unset>() || expr.Is<node::Closure>() ||
         expr.Is<node::Not>() || expr.Is<node::IsKind>() || expr.Is<node::Same>();
}

std::size_t CountLeadingChildren(const Expr& expr) {
  switch (expr.kind()) {
    case ExprKind::kCatch:
      return 0;
    case ExprKind::kSequence:
    case ExprKind::kIf:
    case ExprKind::kLogical:
      return 1;
    case ExprKind::kArithmetic:
      return 2;
    case ExprKind::kInteger:
    case ExprKind::kNil:
    case ExprKind::kTrue:
    case ExprKind::kUnset:
    case ExprKind::kDatum:
    case ExprKind::kLocal:
    case ExprKind::kBind:
    case ExprKind::kGetGlobal:
    case ExprKind::kSetGlobal:
    case ExprKind::kNot:
    case ExprKind::kIsKind:
    case ExprKind::kSame:
    case ExprKind::kCompare:
    case ExprKind::kPrimitive:
    case ExprKind::kField:
    case ExprKind::kBuiltinCall:
    case ExprKind::kClosure:
    case ExprKind::kCall:
    case ExprKind::kCallValue:
    case ExprKind::kApply:
    case ExprKind::kThrow:
      return expr.children().size();
  }
  Unreachable();
}

bool IsTailChild(const Expr& expr, std::size_t index) {
  if (expr.Is<node::If>()) return index > 0;
  const bool ends_with_last_child =
      expr.Is<node::Sequence>() || expr.Is<node::Logical>() || expr.Is<node::Catch>();
  return ends_with_last_child && index + 1 == expr.children().size();
}

bool IsCatchBody(const Expr& parent, const Expr* child) {
  return parent.Is<node::Catch>() && parent.As<node::Catch>().body() == child;
}

std::uint32_t OperationKey(const Expr& expr) {
  switch (expr.kind()) {
    case ExprKind::kInteger:
      return static_cast<std::uint32_t>(expr.As<node::Integer>().value);
    case ExprKind::kDatum:
      return expr.As<node::Datum>().constant;
    case ExprKind::kLogical:
      return static_cast<std::uint32_t>(expr.As<node::Logical>().op);
    case ExprKind::kIsKind:
      return static_cast<std::uint32_t>(expr.As<node::IsKind>().kind);
    case ExprKind::kCompare:
      return static_cast<std::uint32_t>(expr.As<node::Compare>().comparison);
    case ExprKind::kArithmetic:
      return static_cast<std::uint32_t>(expr.As<node::Arithmetic>().op);
    case ExprKind::kPrimitive:
      return static_cast<std::uint32_t>(expr.As<node::Primitive>().op);
    case ExprKind::kField:
      return expr.As<node::Field>().index;
    case ExprKind::kBuiltinCall:
      return expr.As<node::BuiltinCall>().number;
    case ExprKind::kNil:
    case ExprKind::kTrue:
    case ExprKind::kUnset:
    case ExprKind::kLocal:
    case ExprKind::kBind:
    case ExprKind::kGetGlobal:
    case ExprKind::kSetGlobal:
    case ExprKind::kSequence:
    case ExprKind::kIf:
    case ExprKind::kNot:
    case ExprKind::kSame:
    case ExprKind::kClosure:
    case ExprKind::kCall:
    case ExprKind::kCallValue:
    case ExprKind::kApply:
    case ExprKind::kCatch:
    case ExprKind::kThrow:
      return 0;
  }
  Unreachable();
}

bool AreEqual(const Expr& a, const Expr& b) {
  if (a.kind() != b.kind() || OperationKey(a) != OperationKey(b) ||
      VariableOf(a) != VariableOf(b) || GlobalOf(a) != GlobalOf(b) ||
      FunctionOf(a) != FunctionOf(b) || TagOf(a) != TagOf(b)) {
    return false;
  }
  const ConstExprSpan left = a.children();
  const ConstExprSpan right = b.children();
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](const Expr* x, const Expr* y) { return AreEqual(*x, *y); });
}

}  // namespace hh::compiler
