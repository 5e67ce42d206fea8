// What a GoogleTest program tells the host, as docs/link.md specifies it. An event is its letter,
// its text and a zero byte.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace hh::google_test {

enum class Event : char {
  kBegan = 'B',
  kListed = 'L',
  kSuiteStarted = 'U',
  kCaseStarted = 'S',
  kFailure = 'F',
  kSkip = 'K',
  kCaseEnded = 'E',
  kSuiteEnded = 'V',
  kRunEnded = 'Z',
  kAddress = 'A',
  kPrinted = 'P',
  kCrashed = 'C',
  kOutOfTime = 'T',
  kExited = 'X',
};

// Whether the program has moved on, so that its time starts afresh.
constexpr bool IsProgress(Event event) {
  return event != Event::kFailure && event != Event::kSkip && event != Event::kAddress;
}

// The pieces of an event's text. They hold no zero byte.
using Text = std::initializer_list<std::string_view>;

// A number as text, without the heap, which the program may have used up or damaged.
class Decimal {
 public:
  explicit Decimal(std::int64_t number)
      : size_(std::to_chars(digits_.begin(), digits_.end(), number).ptr - digits_.data()) {}
  operator std::string_view() const { return {digits_.data(), size_}; }

 private:
  std::array<char, 20> digits_{};
  std::size_t size_;
};

// After a call that never returns, the return address may lie in the next function.
inline std::uintptr_t CallSite(const void* return_address) {
  return reinterpret_cast<std::uintptr_t>(return_address) - 2;
}

// linux.cc and bare_metal.cc each define these two for the running program.
void Emit(Event event, Text text = {});
// Whether the host wants the case with this place in the listing to be left out.
bool IsLeftOut(std::uint32_t index);

}  // namespace hh::google_test
