// What the compiler tells the farm, as JSON: line tables, and suites of compiled test cases. The
// formats are part of the release bundle, so they only ever gain fields.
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
  // A brief one does not change when lines move in the library's other files.
  explicit Suite(bool is_brief) : is_brief_(is_brief) {}

  // One case for each test. A case that needs a builtin which the target lacks says so instead of
  // having an image, as does one that a directive leaves out; any other error is thrown.
  void AddTests(Compilation& compilation, std::span<const Position> of_no_target);
  // One case that runs the whole program and must print exactly `output`.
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
