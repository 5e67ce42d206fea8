// The second pass: applies macros, and picks out the tests.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/front/predefined_names.h"
#include "compiler/ir/form.h"
#include "compiler/ir/program.h"

namespace hh::compiler {

// The forms that define tests, such as `def-test`, and what the tests of each expect.
const std::map<std::string_view, TestHeader::Expects>& TestForms();

struct TopLevelForm {
  const Form* form;  // For a test, its body as a `do`.
  Origin origin;
  std::optional<TestHeader> test{};
};

struct Expanded {
  std::vector<TopLevelForm> forms;
  std::map<std::string_view, Position> macro_names;  // With the position of the first rule.
  std::set<std::string_view> redefined_test_forms;   // Those that the program shadows.
};

// Tests are kept only from the files that `wants_tests` accepts; the others are not even expanded.
Expanded Expand(FormSpan program, const PredefinedNames& predefined, Forms& forms,
                const std::function<bool(const Source&)>& wants_tests);

}  // namespace hh::compiler
