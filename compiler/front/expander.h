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

// `def-test` and its like.
const std::map<std::string_view, TestHeader::Expects>& TestForms();

struct TopLevelForm {
  const Form* form;  // For a test, its body as a `do`.
  Origin origin;
  std::optional<TestHeader> test{};
};

struct Expanded {
  std::vector<TopLevelForm> forms;
  std::map<std::string_view, Position> macro_names;  // With the first rule of each.
  std::set<std::string_view> redefined_test_forms;   // By the program, for a purpose of its own.
};

// Tests are kept only from the files that `wants_tests` accepts; the others are not even expanded.
Expanded Expand(FormSpan program, const PredefinedNames& predefined, Forms& forms,
                const std::function<bool(const Source&)>& wants_tests);

}  // namespace hh::compiler
