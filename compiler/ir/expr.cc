#include "compiler/ir/expr.h"

namespace hh::compiler {

Expr::Expr(const Expr&) = default;
Expr::Expr(Expr&&) noexcept = default;
Expr& Expr::operator=(const Expr&) = default;
Expr::~Expr() = default;

ExprSpan Expr::children() {
  return std::visit(
      [](auto& node) -> ExprSpan {
        if constexpr (requires { node.children(); }) return node.children();
        return {};
      },
      node_);
}

void SetVariable(Expr& expr, Variable* variable) {
  if (auto* local = expr.TryAs<node::Local>()) {
    local->variable = variable;
  } else {
    expr.As<node::Bind>().variable = variable;
  }
}

bool IsInteger(const Expr& expr, std::int32_t value) {
  return expr.Is<node::Integer>() && expr.As<node::Integer>().value == value;
}

bool IsArithmetic(const Expr& expr, ArithmeticOp op) {
  return expr.Is<node::Arithmetic>() && expr.As<node::Arithmetic>().op == op;
}

bool IsPrimitive(const Expr& expr, PrimitiveOp op) {
  return expr.Is<node::Primitive>() && expr.As<node::Primitive>().op == op;
}

bool IsBuiltinCall(const Expr& expr, BuiltinId id) {
  return expr.Is<node::BuiltinCall>() && expr.As<node::BuiltinCall>().id == id;
}

bool IsCallOf(const Expr& expr, const Lambda* callee) {
  return expr.Is<node::Call>() && expr.As<node::Call>().callee == callee;
}

bool IsAnyCall(const Expr& expr) {
  return expr.Is<node::Call>() || expr.Is<node::CallValue>() || expr.Is<node::Apply>();
}

}  // namespace hh::compiler
