// Scans the text of a file for tests. Comparing those with the tests that were compiled shows any
// that a directive has left out, or that a misplaced parenthesis has hidden.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/front/directives.h"
#include "compiler/front/expander.h"

namespace hh::compiler {

struct WrittenTest {
  Position at;
  std::string_view form;  // Such as `def-test`, or the macro.
  std::string_view name;
  std::string left_out_by{};  // The directive that drops its text, if one does.
};

// Returns the tests whose names are written out, and the uses of macros that define tests. Such a
// use is named after its first operand. Obeys directives as `Read` does, and adds each macro that
// defines tests to `test_macros`.
std::vector<WrittenTest> WrittenTests(const Source& source, Defines& defines,
                                      std::set<std::string_view>& test_macros);

// Throws if a test that is not left out has not become one of `expanded`, as happens when a
// parenthesis or a quote is misplaced.
void CheckNoTestIsLost(std::span<const WrittenTest> written, const Expanded& expanded);

}  // namespace hh::compiler
