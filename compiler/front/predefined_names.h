// The names that mean something before any source is read: special forms, primitives (builtins that
// have instructions of their own) and the target's other builtins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>

#include "compiler/ir/form.h"
#include "compiler/ir/target.h"
#include "vm/instructions.h"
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

struct Operator {
  enum class Shape : std::uint8_t {
    kArithmetic,
    kComplement,
    kCompare,
    kNot,
    kIsKind,
    kSame,
    kInstruction,
    kTuple,
    kBuiltin,
  };

  Shape shape;
  std::size_t min_arguments = 0;
  std::size_t max_arguments = 0;
  Op op = Op::kHalt;
  Kind kind = Kind::kInt;
  const TargetBuiltin* builtin = nullptr;
};

class PredefinedNames {
 public:
  explicit PredefinedNames(const Target& target);

  const Target& target() const { return target_; }
  static const std::map<std::string_view, SpecialForm>& special_forms();
  const std::map<std::string_view, Operator>& operators() const { return operators_; }

  // Whether `name` has the look of a Unix constant or macro, and the target has none of those.
  bool IsAbsentUnixName(std::string_view name) const;

  // Throws unless `name` is a symbol that a program may bind.
  void CheckBindable(const Form& name) const;

 private:
  const Target& target_;
  std::map<std::string_view, Operator> operators_;
};

}  // namespace hh::compiler
