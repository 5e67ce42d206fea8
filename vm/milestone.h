// The points that the compiler marks in a test's image, with the builtin `$milestone`.
#pragma once

#include <cstdint>

namespace hh {

enum class Milestone : std::uint8_t {
  kTestBegins,   // The set-up code has run, and the test's own body is next.
  kPanicBegins,  // What is printed from here on is the message of a panic.
};

}  // namespace hh
