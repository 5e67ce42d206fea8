#include "compiler/ir/program.h"

namespace hh::compiler {

Expr* Program::Add(Expr expr) { return &exprs.emplace_back(std::move(expr)); }

Expr* Program::Integer(Position at, std::int32_t value) { return Add(at, node::Integer{value}); }

Expr* Program::Bool(Position at, bool is_true) {
  return is_true ? Add(at, node::True{}) : Add(at, node::Nil{});
}

Expr* Program::Local(Position at, Variable* variable) { return Add(at, node::Local{variable}); }

Expr* Program::Bind(Variable* variable, Expr* value) {
  return Add(value->at, node::Bind{variable, value});
}

Expr* Program::Sequence(Position at, Exprs steps) {
  return Add(at, node::Sequence{std::move(steps)});
}

Expr* Program::Call(Position at, Lambda* callee, Exprs arguments) {
  return Add(at, node::Call{callee, std::move(arguments)});
}

Expr* Program::CopyTo(Position at, Expr expr) {
  expr.at = at;
  return Add(std::move(expr));
}

Lambda* Program::NewLambda(std::string_view name, Position at) {
  return &lambdas.emplace_back(Lambda{name, at, static_cast<std::uint32_t>(lambdas.size())});
}

Variable* Program::NewVariable(const Lambda* owner) {
  return &variables.emplace_back(Variable{owner, variables.size()});
}

}  // namespace hh::compiler
