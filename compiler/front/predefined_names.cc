#include "compiler/front/predefined_names.h"

#include <algorithm>

#include "compiler/ir/limits.h"

namespace hh::compiler {
namespace {

std::map<std::string_view, Operator> Primitives() {
  return {
      {"+", {ArithmeticOp::kAdd, 0, kMaxArguments}},
      {"*", {ArithmeticOp::kMultiply, 0, kMaxArguments}},
      {"-", {ArithmeticOp::kSubtract, 1, kMaxArguments}},
      {"/", {ArithmeticOp::kDivide, 1, kMaxArguments}},
      {"%", {ArithmeticOp::kRemainder, 2, 2}},
      {"&", {ArithmeticOp::kAnd, 1, kMaxArguments}},
      {"|", {ArithmeticOp::kOr, 1, kMaxArguments}},
      {"^", {ArithmeticOp::kXor, 1, kMaxArguments}},
      {"<<", {ArithmeticOp::kShiftLeft, 2, 2}},
      {">>", {ArithmeticOp::kShiftRight, 2, 2}},
      {"~", {Operator::Complement{}, 1, 1}},
      {"<", {Comparison::kLess, 0, kMaxArguments}},
      {"<=", {Comparison::kLessOrEqual, 0, kMaxArguments}},
      {"=", {Comparison::kEqual, 0, kMaxArguments}},
      {">=", {Comparison::kGreaterOrEqual, 0, kMaxArguments}},
      {">", {Comparison::kGreater, 0, kMaxArguments}},
      {"!=", {Comparison::kNotEqual, 2, 2}},
      {"not", {Operator::Not{}, 1, 1}},
      {"int?", {Kind::kInt, 1, 1}},
      {"string?", {Kind::kString, 1, 1}},
      {"symbol?", {Kind::kSymbol, 1, 1}},
      {"fn?", {Kind::kFunction, 1, 1}},
      {"cons?", {Kind::kPair, 1, 1}},
      {"eq?", {Operator::Same{}, 2, 2}},
      {"cons", {PrimitiveOp::kCons, 2, 2}},
      {"car", {PrimitiveOp::kCar, 1, 1}},
      {"cdr", {PrimitiveOp::kCdr, 1, 1}},
      {"tuple-make", {PrimitiveOp::kTuple, 2, kMaxTupleFields}},
      {"$halt", {PrimitiveOp::kHalt, 0, 0}},
  };
}

}  // namespace

PredefinedNames::PredefinedNames(const Target& target) : target_(target), operators_(Primitives()) {
  for (const TargetBuiltin& builtin : target.builtins) {
    operators_.emplace(
        builtin.name,
        Operator{.operation = &builtin,
                 .min_arguments = builtin.required,
                 .max_arguments = builtin.variadic ? kMaxArguments : builtin.required});
  }
}

const std::map<std::string_view, SpecialForm>& PredefinedNames::special_forms() {
  static const std::map<std::string_view, SpecialForm> kSpecialForms{
      {"nil", SpecialForm::kNil},
      {"t", SpecialForm::kTrue},
      {"quote", SpecialForm::kQuote},
      {"if", SpecialForm::kIf},
      {"do", SpecialForm::kDo},
      {"set", SpecialForm::kSet},
      {"def", SpecialForm::kDef},
      {"fn", SpecialForm::kFn},
      {"def-syntax", SpecialForm::kDefSyntax},
      {"and", SpecialForm::kAnd},
      {"or", SpecialForm::kOr},
      {"apply", SpecialForm::kApply},
      {"tailcall", SpecialForm::kTailcall},
      {"catch", SpecialForm::kCatch},
      {"throw", SpecialForm::kThrow},
      {"out-of-memory-exception", SpecialForm::kOutOfMemory},
      {"$syntax-error", SpecialForm::kSyntaxError},
      {"$assign", SpecialForm::kAssign},
  };
  return kSpecialForms;
}

bool PredefinedNames::IsAbsentUnixName(std::string_view name) const {
  return (name.starts_with("unix-") || name.starts_with("ip-IPPORT_") ||
          name == "ip-sockaddr_in") &&
         std::count(target_.defines.begin(), target_.defines.end(), "HH_UNIX_CALLS") == 0;
}

void PredefinedNames::CheckBindable(const Form& name) const {
  if (!name.IsSymbol() || name.IsSymbol(kEllipsis)) throw CompileError(name.at, "expected a name");
  const auto found = operators_.find(name.text);
  const bool is_builtin = found != operators_.end() &&
                          (found->second.builtin() == nullptr || found->second.builtin()->reserved);
  if (is_builtin || special_forms().contains(name.text)) {
    throw CompileError(name.at, Quoted(name.text) + " is reserved and cannot be bound");
  }
}

}  // namespace hh::compiler
