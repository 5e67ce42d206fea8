#include "compiler/ir/function_names.h"

#include "compiler/ir/walk.h"

namespace hh::compiler {
namespace {

void NameParts(Expr& body, const Lambda& function) {
  ForEach(body, [&](Expr& expr) {
    expr.at.function = &function;
    const Lambda* inner = FunctionOf(expr);
    if (inner != nullptr && inner->IsPartOfAnother()) NameParts(*inner->body, function);
  });
}

}  // namespace

void NameFunctions(Program& program) {
  for (Lambda& lambda : program.lambdas) {
    if (!lambda.IsPartOfAnother()) NameParts(*lambda.body, lambda);
  }
}

}  // namespace hh::compiler
