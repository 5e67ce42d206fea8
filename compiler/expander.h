// The second pass: applies macros, and picks out the tests.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/form.h"
#include "compiler/vocabulary.h"

namespace hh::compiler {

struct TestHeading {
  enum class Expects : std::uint8_t { kChecks, kError, kOutput };

  std::string_view name;
  Expects expects;
  std::string_view text;  // What the error must mention, or the exact output.
};

// `def-test` and its like.
const std::map<std::string_view, TestHeading::Expects>& TestForms();

enum class Origin : std::uint8_t {
  kProgram,
  kLibrary,
  // A file that starts with `($new-names)`. A program may define functions of the same names.
  kNewLibrary,
};

struct TopLevelForm {
  const Form* form;  // For a test, its body as a `do`.
  Origin origin;
  std::optional<TestHeading> test{};
};

struct Expanded {
  std::vector<TopLevelForm> forms;
  std::map<std::string_view, Position> macro_names;  // With the first rule of each.
  std::set<std::string_view> redefined_test_forms;   // By the program, for a purpose of its own.
};

// Tests are kept only from the files that `wants_tests` accepts; the others are not even expanded.
Expanded Expand(FormSpan program, const Vocabulary& vocabulary, Forms& forms,
                const std::function<bool(const Source&)>& wants_tests);

}  // namespace hh::compiler
