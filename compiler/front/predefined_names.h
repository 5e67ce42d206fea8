// The names that mean something before any source is read: special forms, primitives (builtins that
// have instructions of their own) and the target's other builtins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <variant>

#include "compiler/ir/form.h"
#include "compiler/ir/operators.h"
#include "compiler/ir/target.h"
#include "vm/value.h"

namespace hh::compiler {

enum class SpecialForm : std::uint8_t {
  kNil,
  kTrue,
  kQuote,
  kIf,
  kDo,
  kSet,
  kDef,
  kFn,
  kDefSyntax,
  kAnd,
  kOr,
  kApply,
  kTailcall,
  kCatch,
  kThrow,
  kOutOfMemory,
  kSyntaxError,  // `($syntax-error "message")` lets a library macro refuse a form.
  kAssign,       // `($assign NAME VALUE)` lets a library function change a global.
};

// A primitive or a builtin.
struct Operator {
  struct Complement {};
  struct Not {};
  struct Same {};
  // A `Kind` stands for the test of that type.
  using Operation = std::variant<ArithmeticOp, Complement, Comparison, Not, Kind, Same, PrimitiveOp,
                                 const TargetBuiltin*>;

  // Returns null for a primitive.
  const TargetBuiltin* builtin() const {
    const auto* found = std::get_if<const TargetBuiltin*>(&operation);
    return found == nullptr ? nullptr : *found;
  }

  Operation operation;
  std::size_t min_arguments;
  std::size_t max_arguments;
};

class PredefinedNames {
 public:
  explicit PredefinedNames(const Target& target);

  const Target& target() const { return target_; }
  static const std::map<std::string_view, SpecialForm>& special_forms();
  const std::map<std::string_view, Operator>& operators() const { return operators_; }

  // Whether `name` looks like a Unix constant or macro, while the target has no Unix calls.
  bool IsAbsentUnixName(std::string_view name) const;

  // Throws unless `name` is a symbol that a program may bind.
  void CheckBindable(const Form& name) const;

 private:
  const Target& target_;
  std::map<std::string_view, Operator> operators_;
};

}  // namespace hh::compiler
