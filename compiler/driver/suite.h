// Writes a suite of compiled test cases as JSON, for the farm to run. The format is part of the
// release bundle, so fields may be added but never changed or removed.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/compilation.h"
#include "compiler/driver/json.h"

namespace hh::compiler {

class Suite {
 public:
  // A brief suite has no line numbers for library files other than the test's own. It thus stays
  // the same, and cached results stay valid, when lines move in those files.
  explicit Suite(bool is_brief) : is_brief_(is_brief) {}

  // Adds one case for each test. If a test needs a builtin that the target lacks, or a directive
  // leaves it out, its case has that reason instead of an image. Any other error is thrown.
  void AddTests(Compilation& compilation, std::span<const Position> of_no_target);
  // Adds one case that runs the whole program and must print exactly `output`.
  void AddProgram(Compilation& compilation, std::string_view name, Position at,
                  std::string_view output);

  bool empty() const { return cases_.empty(); }
  std::string ToJson() const;

 private:
  JsonMembers Case(Compilation& compilation, const TopLevel* test, const TestHeader& header,
                   Position at) const;

  bool is_brief_;
  std::vector<Json> cases_;
  Json probes_ = "[]";
};

}  // namespace hh::compiler
