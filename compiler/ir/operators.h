// The operations that expressions apply, and what they compute on constants.
//
// Switches over these enums have no `default`, so the build fails wherever a new one is not
// handled.
#pragma once

#include <cstdint>
#include <stdexcept>

#include "vm/arithmetic.h"

namespace hh::compiler {

enum class ArithmeticOp : std::uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
};

enum class Comparison : std::uint8_t {
  kLess,
  kLessOrEqual,
  kEqual,
  kNotEqual,
  kGreaterOrEqual,
  kGreater,
};

enum class LogicalOp : std::uint8_t { kAnd, kOr };

// Each evaluates all its operands, and is then one instruction.
enum class PrimitiveOp : std::uint8_t {
  kCar,
  kCdr,
  kCons,
  kTuple,  // A tuple of two fields is a pair.
  kList,
  kCheckSet,  // Fails if its operand is `node::Unset`, and otherwise returns it.
  kHalt,
};

// Follows a switch that returns in every case, or stands for a case that cannot occur.
[[noreturn]] inline void Unreachable() { throw std::logic_error("unreachable code was reached"); }

inline arithmetic::Result Calculate(ArithmeticOp op, std::uint32_t a, std::uint32_t b) {
  switch (op) {
      // clang-format off
    case ArithmeticOp::kAdd:        return arithmetic::Add(a, b);
    case ArithmeticOp::kSubtract:   return arithmetic::Subtract(a, b);
    case ArithmeticOp::kMultiply:   return arithmetic::Multiply(a, b);
    case ArithmeticOp::kDivide:     return arithmetic::Divide(a, b);
    case ArithmeticOp::kRemainder:  return arithmetic::Remainder(a, b);
    case ArithmeticOp::kAnd:        return arithmetic::And(a, b);
    case ArithmeticOp::kOr:         return arithmetic::Or(a, b);
    case ArithmeticOp::kXor:        return arithmetic::Xor(a, b);
    case ArithmeticOp::kShiftLeft:  return arithmetic::ShiftLeft(a, b);
    case ArithmeticOp::kShiftRight: return arithmetic::ShiftRight(a, b);
      // clang-format on
  }
  Unreachable();
}

// Returns the truth value of an operand that decides the result, so that the others are skipped.
inline bool DecidingTruth(LogicalOp op) {
  switch (op) {
    case LogicalOp::kAnd:
      return false;
    case LogicalOp::kOr:
      return true;
  }
  Unreachable();
}

inline bool Holds(Comparison comparison, std::int32_t a, std::int32_t b) {
  switch (comparison) {
      // clang-format off
    case Comparison::kLess:           return a < b;
    case Comparison::kLessOrEqual:    return a <= b;
    case Comparison::kEqual:          return a == b;
    case Comparison::kNotEqual:       return a != b;
    case Comparison::kGreaterOrEqual: return a >= b;
    case Comparison::kGreater:        return a > b;
      // clang-format on
  }
  Unreachable();
}

}  // namespace hh::compiler
