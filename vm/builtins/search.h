// Finds one string in another, in linear time and constant space.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vm/context.h"

namespace hh::builtins {

enum class Scan : std::int8_t { kBackward = -1, kForward = 1 };

inline constexpr std::int32_t kAbsent = -1;
inline constexpr std::size_t kWholeText = ~std::size_t{0};

// Where the second argument first occurs, going the given way, in the first `most` bytes of the
// first. It charges for its work.
std::int32_t Search(Context& context, Arguments arguments, std::size_t most, Scan scan);

}  // namespace hh::builtins
