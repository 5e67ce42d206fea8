#include "compiler/front/warnings.h"

#include <map>
#include <optional>
#include <set>

#include "compiler/ir/walk.h"

namespace hh::compiler {
namespace {

constexpr std::size_t kMaxWarnings = 100;

std::optional<Kind> KindOfLiteral(const Expr& expr) {
  switch (expr.kind) {
      // clang-format off
    case ExprKind::kInteger: return Kind::kInt;
    case ExprKind::kNil:
    case ExprKind::kTrue:    return Kind::kSpecial;
    case ExprKind::kClosure: return Kind::kFunction;
    case ExprKind::kDatum:   return KindOf(expr.constant);
    default:                 return std::nullopt;
      // clang-format on
  }
}

// The kind that an operand must have, if only one will do.
std::optional<Kind> KindWanted(const Expr& expr, std::size_t index, const Target& target) {
  if (expr.kind == ExprKind::kArithmetic || expr.kind == ExprKind::kCompare) return Kind::kInt;
  if (expr.kind == ExprKind::kInstruction && (expr.op == Op::kCar || expr.op == Op::kCdr))
    return Kind::kPair;
  if (expr.kind == ExprKind::kCallValue || expr.op == Op::kApply)
    return index == 0 ? std::optional(Kind::kFunction) : std::nullopt;
  if (expr.kind != ExprKind::kBuiltin) return std::nullopt;
  const std::string& letters = target.builtins.at(expr.number).parameters;
  if (letters.empty()) return std::nullopt;
  static const std::map<char, Kind> kKinds{
      {'i', Kind::kInt}, {'s', Kind::kString}, {'y', Kind::kSymbol}, {'n', Kind::kNode}};
  const auto kind = kKinds.find(letters[std::min(index, letters.find_last_not_of('*'))]);
  return kind == kKinds.end() ? std::nullopt : std::optional(kind->second);
}

std::string WhyItMustFail(const Expr& expr, const Target& target) {
  const bool divides =
      expr.kind == ExprKind::kArithmetic && (expr.op == Op::kDivide || expr.op == Op::kRemainder);
  for (std::size_t i = 0; i < expr.items.size(); ++i) {
    const Expr& item = *expr.items[i];
    const auto kind = KindOfLiteral(item);
    const auto wanted = kind ? KindWanted(expr, i, target) : std::nullopt;
    if (wanted && wanted != kind)
      return wanted == Kind::kFunction ? "what it calls is not a function"
                                       : "an argument has the wrong type";
    if (divides && i > 0 && item.kind == ExprKind::kInteger && item.number == 0)
      return "it divides by zero";
  }
  // Analysis has made a direct call of every other.
  if (expr.kind != ExprKind::kCallValue || expr.items[0]->kind != ExprKind::kClosure) return "";
  const Lambda& callee = *expr.items[0]->lambda;
  return Quoted(callee.name) + " takes " + (callee.has_rest ? "at least " : "") +
         std::to_string(callee.arity()) + (callee.arity() == 1 ? " argument" : " arguments") +
         ", not " + std::to_string(expr.items.size() - 1);
}

}  // namespace

std::string Warnings(Program& program, const Target& target) {
  std::set<std::string_view> meant_to_fail;
  for (const TopLevel& top_level : program.top_levels) {
    // What stands in for a faulty expression would draw warnings of its own.
    if (!top_level.deferred_errors.empty() && IsInProgram(top_level.lambda->at)) return "";
    if (top_level.test && top_level.test->expects == TestHeader::Expects::kError)
      meant_to_fail.insert(top_level.test->name);
  }
  std::map<std::pair<const Source*, std::uint32_t>, std::string> found;
  const auto warn = [&](Position at, const std::string& message) {
    const std::pair place(at.source, at.offset);
    if (found.size() < kMaxWarnings && !found.contains(place))
      found.emplace(place, FormatDiagnostic(at, "warning", message));
  };
  for (const Form* name : program.unused_names)
    warn(name->at, Quoted(name->text) + " is never used");
  for (const Lambda& lambda : program.lambdas) {
    if (!IsInProgram(lambda.at) || meant_to_fail.contains(lambda.test)) continue;
    ForEach(*lambda.body, [&](Expr& expr) {
      const std::string why =
          IsInProgram(expr.at) && expr.at.macro == nullptr ? WhyItMustFail(expr, target) : "";
      if (!why.empty()) warn(expr.at, "this call must fail: " + why);
    });
  }
  std::string text;
  for (const auto& [place, warning] : found) text += warning;
  return text;
}

}  // namespace hh::compiler
