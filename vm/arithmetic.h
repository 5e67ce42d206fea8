// The integer operations of the language, on 32-bit patterns. The compiler folds constants with
// these same functions.
#pragma once

#include <cstdint>

#include "vm/error.h"

namespace hh::arithmetic {

struct Result {
  std::uint32_t bits;
  Error error = Error::kNone;
};

constexpr std::int32_t Signed(std::uint32_t bits) { return static_cast<std::int32_t>(bits); }

constexpr Result Add(std::uint32_t a, std::uint32_t b) { return {a + b}; }
constexpr Result Subtract(std::uint32_t a, std::uint32_t b) { return {a - b}; }
constexpr Result Multiply(std::uint32_t a, std::uint32_t b) { return {a * b}; }
constexpr Result And(std::uint32_t a, std::uint32_t b) { return {a & b}; }
constexpr Result Or(std::uint32_t a, std::uint32_t b) { return {a | b}; }
constexpr Result Xor(std::uint32_t a, std::uint32_t b) { return {a ^ b}; }

// A divisor of -1 is handled separately, because INT_MIN / -1 traps on some processors.
constexpr Result Divide(std::uint32_t a, std::uint32_t b) {
  if (b == 0) return {0, Error::kDivisionByZero};
  return {Signed(b) == -1 ? 0 - a : static_cast<std::uint32_t>(Signed(a) / Signed(b))};
}

constexpr Result Remainder(std::uint32_t a, std::uint32_t b) {
  if (b == 0) return {0, Error::kDivisionByZero};
  return {Signed(b) == -1 ? 0 : static_cast<std::uint32_t>(Signed(a) % Signed(b))};
}

constexpr Result ShiftLeft(std::uint32_t a, std::uint32_t count) {
  if (count < 32) return {a << count};
  return {0, Signed(count) < 0 ? Error::kOutOfRange : Error::kNone};
}

constexpr Result ShiftRight(std::uint32_t a, std::uint32_t count) {
  if (count < 32) return {a >> count};
  return {0, Signed(count) < 0 ? Error::kOutOfRange : Error::kNone};
}

}  // namespace hh::arithmetic
