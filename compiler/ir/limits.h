// What the compiler refuses to go past. The manual lists these under "Limits".
#pragma once

#include <cstddef>

namespace hh::compiler {

inline constexpr std::size_t kMaxSourceBytes = std::size_t{64} << 20;
// Of forms, as written or as expanded. Every pass recurses over them, so this bounds the stack.
inline constexpr std::size_t kMaxNesting = 1000;
// Rewrites of one form before it settles.
inline constexpr std::size_t kMaxMacroSteps = 10000;
// Work allowed for the program's macros, counted in forms made or visited: a base, and more for
// each form of the program. Every later pass takes time in proportion to what macros make.
inline constexpr std::size_t kBaseMacroWork = 400000;
inline constexpr std::size_t kMacroWorkPerForm = 50;
inline constexpr std::size_t kMaxJoinedBytes = 1024;
// Expressions that the optimiser is given, the library's included: a base, and more for each form.
inline constexpr std::size_t kBaseExpressions = 300000;
inline constexpr std::size_t kExpressionsPerForm = 50;
// Variables handed to local functions, or kept while a thread waits, counted at each place where
// that happens: a base, and more for each expression of the program.
inline constexpr std::size_t kBaseCaptures = 200000;
inline constexpr std::size_t kCapturesPerExpression = 1;
// Fixed parameters, and arguments to anything but a named function with a rest parameter.
inline constexpr std::size_t kMaxArguments = 255;
// Each of: functions, globals and exception tags in an image, and values in one frame.
inline constexpr std::size_t kMaxNumbered = 65535;
inline constexpr std::size_t kMaxConstantBytes = std::size_t{2} << 20;

}  // namespace hh::compiler
