#include "compiler/front/predefined_names.h"

#include <algorithm>

#include "compiler/ir/limits.h"

namespace hh::compiler {
namespace {

using Shape = Operator::Shape;

std::map<std::string_view, Operator> Primitives() {
  const auto is_kind = [](Kind kind) { return Operator{Shape::kIsKind, 1, 1, Op::kHalt, kind}; };
  return {
      {"+", {Shape::kArithmetic, 0, kMaxArguments, Op::kAdd}},
      {"*", {Shape::kArithmetic, 0, kMaxArguments, Op::kMultiply}},
      {"-", {Shape::kArithmetic, 1, kMaxArguments, Op::kSubtract}},
      {"/", {Shape::kArithmetic, 1, kMaxArguments, Op::kDivide}},
      {"%", {Shape::kArithmetic, 2, 2, Op::kRemainder}},
      {"&", {Shape::kArithmetic, 1, kMaxArguments, Op::kAnd}},
      {"|", {Shape::kArithmetic, 1, kMaxArguments, Op::kOr}},
      {"^", {Shape::kArithmetic, 1, kMaxArguments, Op::kXor}},
      {"<<", {Shape::kArithmetic, 2, 2, Op::kShiftLeft}},
      {">>", {Shape::kArithmetic, 2, 2, Op::kShiftRight}},
      {"~", {Shape::kComplement, 1, 1}},
      {"<", {Shape::kCompare, 0, kMaxArguments, Op::kJumpIfLess}},
      {"<=", {Shape::kCompare, 0, kMaxArguments, Op::kJumpIfLessOrEqual}},
      {"=", {Shape::kCompare, 0, kMaxArguments, Op::kJumpIfEqual}},
      {">=", {Shape::kCompare, 0, kMaxArguments, Op::kJumpIfGreaterOrEqual}},
      {">", {Shape::kCompare, 0, kMaxArguments, Op::kJumpIfGreater}},
      {"!=", {Shape::kCompare, 2, 2, Op::kJumpIfNotEqual}},
      {"not", {Shape::kNot, 1, 1}},
      {"int?", is_kind(Kind::kInt)},
      {"string?", is_kind(Kind::kString)},
      {"symbol?", is_kind(Kind::kSymbol)},
      {"fn?", is_kind(Kind::kFunction)},
      {"cons?", is_kind(Kind::kPair)},
      {"eq?", {Shape::kSame, 2, 2}},
      {"cons", {Shape::kInstruction, 2, 2, Op::kCons}},
      {"car", {Shape::kInstruction, 1, 1, Op::kCar}},
      {"cdr", {Shape::kInstruction, 1, 1, Op::kCdr}},
      {"tuple-make", {Shape::kTuple, 2, kMaxTupleFields}},
      {"$halt", {Shape::kInstruction, 0, 0, Op::kHalt}},
  };
}

}  // namespace

PredefinedNames::PredefinedNames(const Target& target) : target_(target), operators_(Primitives()) {
  for (const TargetBuiltin& builtin : target.builtins) {
    operators_.emplace(
        builtin.name, Operator{.shape = Shape::kBuiltin,
                               .min_arguments = builtin.required,
                               .max_arguments = builtin.variadic ? kMaxArguments : builtin.required,
                               .builtin = &builtin});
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
                          (found->second.builtin == nullptr || found->second.builtin->reserved);
  if (is_builtin || special_forms().contains(name.text)) {
    throw CompileError(name.at, Quoted(name.text) + " is reserved and cannot be bound");
  }
}

}  // namespace hh::compiler
