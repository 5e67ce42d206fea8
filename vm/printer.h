// The printed form of values.
#pragma once

#include <array>
#include <cstdint>

#include "vm/context.h"

namespace hh {

inline constexpr std::int32_t kAnyDepth = -1;

// Prints `value`, with "..." for whatever is nested deeper than `depth`. It does not recurse in
// C++, but uses the free part of the VM's stack, and returns `kStackOverflow` if that runs out. It
// returns `kOutputFailed` as soon as `writer` accepts no more.
Error Print(Context& context, Writer& writer, Value value, std::int32_t depth);

// The digits of an integer in a base from 2 to 36.
class Digits {
 public:
  Digits(std::int32_t number, std::uint32_t base);

  Bytes bytes() const { return Bytes(buffer_).subspan(start_); }

 private:
  std::array<std::uint8_t, 33> buffer_;
  std::uint8_t start_ = 33;
};

constexpr std::uint8_t DigitFor(std::uint32_t number) {
  return static_cast<std::uint8_t>(number < 10 ? '0' + number : 'a' - 10 + number);
}

}  // namespace hh
