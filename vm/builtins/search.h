// Finds one string in another, in linear time and constant space.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vm/context.h"

namespace hh::builtins {

enum class Scan : std::int8_t { kBackward = -1, kForward = 1 };

inline constexpr std::int32_t kAbsent = -1;
inline constexpr std::size_t kWholeText = ~std::size_t{0};

// Searches the first `max_bytes` of the string `arguments[0]` for the string `arguments[1]`, in the
// direction `scan`. Returns the offset of the first match found, or `kAbsent`. Charges fuel for the
// work done.
std::int32_t Search(Context& context, Arguments arguments, std::size_t max_bytes, Scan scan);

}  // namespace hh::builtins
