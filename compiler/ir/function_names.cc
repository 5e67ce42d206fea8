#include "compiler/ir/function_names.h"

#include "compiler/ir/walk.h"

namespace hh::compiler {
namespace {

void NameParts(Expr& body, const Lambda& function) {
  ForEach(body, [&](Expr& expr) {
    expr.at.function = &function;
    if (expr.lambda != nullptr && expr.lambda->IsPartOfAnother())
      NameParts(*expr.lambda->body, function);
  });
}

}  // namespace

void NameFunctions(Program& program) {
  for (Lambda& lambda : program.lambdas) {
    if (!lambda.IsPartOfAnother()) NameParts(*lambda.body, lambda);
  }
}

}  // namespace hh::compiler
