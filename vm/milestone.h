// Points in a test case that the host needs to know about in order to judge it. In a test's image,
// the compiler inserts a call of the builtin `$milestone` at each of them.
#pragma once

#include <cstdint>

namespace hh {

enum class Milestone : std::uint8_t {
  kTestBegins,   // The set-up code has run, and the test's own body is next.
  kPanicBegins,  // What is printed from here on is the message of a panic.
};

}  // namespace hh
