// Which instructions implement each arithmetic operation and comparison.
#pragma once

#include <optional>

#include "compiler/ir/operators.h"
#include "vm/instructions.h"

namespace hh::compiler {

struct ArithmeticForms {
  Op popping;  // Takes its left operand from the stack and its right one from the accumulator.
  std::optional<Op> with_integer;  // Takes its right operand from the instruction itself.
  std::optional<Op> with_slot;     // Takes its right operand from a slot of the frame.
  bool commutes;
};

inline ArithmeticForms FormsOf(ArithmeticOp op) {
  switch (op) {
      // clang-format off
    case ArithmeticOp::kAdd:        return {Op::kAdd,        Op::kAddInt,        Op::kAddSlot, true};
    case ArithmeticOp::kSubtract:   return {Op::kSubtract,   {},                 {},           false};
    case ArithmeticOp::kMultiply:   return {Op::kMultiply,   Op::kMultiplyInt,   {},           true};
    case ArithmeticOp::kDivide:     return {Op::kDivide,     {},                 {},           false};
    case ArithmeticOp::kRemainder:  return {Op::kRemainder,  Op::kRemainderInt,  {},           false};
    case ArithmeticOp::kAnd:        return {Op::kAnd,        Op::kAndInt,        {},           true};
    case ArithmeticOp::kOr:         return {Op::kOr,         {},                 {},           true};
    case ArithmeticOp::kXor:        return {Op::kXor,        Op::kXorInt,        {},           true};
    case ArithmeticOp::kShiftLeft:  return {Op::kShiftLeft,  Op::kShiftLeftInt,  {},           false};
    case ArithmeticOp::kShiftRight: return {Op::kShiftRight, Op::kShiftRightInt, {},           false};
      // clang-format on
  }
  Unreachable();
}

// The instructions are conditional jumps.
struct ComparisonForms {
  Op popping;
  Op with_slot;
  Op with_integer;
  Comparison negated;   // Holds exactly when this one does not.
  Comparison mirrored;  // Gives the same result for the operands swapped.
};

inline ComparisonForms FormsOf(Comparison comparison) {
  // clang-format off
#define HH_FORMS(name, negated, mirrored)                                        \
  case Comparison::k##name:                                                      \
    return {Op::kJumpIf##name, Op::kJumpIf##name##Slot, Op::kJumpIf##name##Int,  \
            Comparison::k##negated, Comparison::k##mirrored};
  switch (comparison) {
    HH_FORMS(Less,           GreaterOrEqual, Greater)
    HH_FORMS(LessOrEqual,    Greater,        GreaterOrEqual)
    HH_FORMS(Equal,          NotEqual,       Equal)
    HH_FORMS(NotEqual,       Equal,          NotEqual)
    HH_FORMS(GreaterOrEqual, Less,           LessOrEqual)
    HH_FORMS(Greater,        LessOrEqual,    Less)
  }
#undef HH_FORMS
  // clang-format on
  Unreachable();
}

}  // namespace hh::compiler
