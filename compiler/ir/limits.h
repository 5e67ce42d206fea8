// The compiler's limits. A program that exceeds one gets a compile error. docs/language.md lists
// them.
#pragma once

#include <cstddef>

namespace hh::compiler {

inline constexpr std::size_t kMaxSourceBytes = std::size_t{64} << 20;
// How deeply forms may nest, before or after macro expansion. Every pass recurses over the tree, so
// this bounds the compiler's stack.
inline constexpr std::size_t kMaxNesting = 1000;
// How many times in a row macros may rewrite one form.
inline constexpr std::size_t kMaxMacroSteps = 10000;
// The work that the program's macros may do, counted in forms made or visited. It is a base amount
// plus an amount for each form of the program. Every later pass takes time in proportion to what
// macros make.
inline constexpr std::size_t kBaseMacroWork = 400000;
inline constexpr std::size_t kMacroWorkPerForm = 50;
// The length of a name that the macro operator `##` makes.
inline constexpr std::size_t kMaxJoinedBytes = 1024;
// How many expressions may reach the optimiser, including the library's. It is a base amount plus
// an amount for each form of the program.
inline constexpr std::size_t kBaseExpressions = 300000;
inline constexpr std::size_t kExpressionsPerForm = 50;
// How many variables may be passed to local functions or saved while a thread waits, summed over
// all places where that happens. It is a base amount plus an amount for each expression.
inline constexpr std::size_t kBaseCaptures = 200000;
inline constexpr std::size_t kCapturesPerExpression = 1;
// The number of a function's fixed parameters, and of a call's arguments. A direct call of a
// function with a rest parameter may have more.
inline constexpr std::size_t kMaxArguments = 255;
// Applies separately to an image's functions, globals and exception tags, and to the values in one
// frame.
inline constexpr std::size_t kMaxNumbered = 65535;
inline constexpr std::size_t kMaxConstantBytes = std::size_t{2} << 20;

}  // namespace hh::compiler
