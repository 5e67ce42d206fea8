#include "compiler/driver/suite.h"

#include <algorithm>
#include <array>
#include <set>

#include "compiler/driver/debug_info.h"
#include "compiler/front/selection.h"

namespace hh::compiler {
namespace {

Json ToHex(const auto& bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  Json hex(2 * bytes.size() + 2, '"');
  std::size_t at = 1;
  for (const std::uint8_t byte : bytes) {
    hex[at++] = kDigits[byte >> 4];
    hex[at++] = kDigits[byte & 15];
  }
  return hex;
}

JsonMembers HeaderJson(const TestHeader& header, Position at) {
  constexpr std::array kExpects{"checks", "error", "output"};
  return {{"name", JsonString(header.name)},
          {"file", JsonString(at.source->name())},
          {"line", JsonNumber(at.line())},
          {"expects", JsonString(kExpects.at(static_cast<std::size_t>(header.expects)))},
          {"text", ToHex(header.text)}};
}

}  // namespace

void Suite::AddTests(Compilation& compilation, std::span<const Position> of_no_target) {
  probes_ = Probes(compilation);
  std::set<std::string_view> names;
  for (const TopLevel* test : compilation.Tests()) {
    JsonMembers entry = Case(compilation, test, *test->test, test->lambda->at);
    entry["milestones"] = JsonBool(true);
    cases_.push_back(JsonObject(entry));
    names.insert(test->test->name);
  }
  for (const auto& [at, form, name, left_out_by] : compilation.written_tests()) {
    if (left_out_by.empty()) continue;
    // The two arms of a conditional may each have a test of one name.
    std::string unique(name);
    if (!names.insert(name).second) unique += " (line " + std::to_string(at.line()) + ")";
    JsonMembers entry = HeaderJson({unique, TestHeader::Expects::kChecks, ""}, at);
    entry["unavailable"] = JsonString("left out by " + left_out_by);
    entry["for_no_board"] = JsonBool(std::count(of_no_target.begin(), of_no_target.end(), at) > 0);
    cases_.push_back(JsonObject(entry));
  }
}

void Suite::AddProgram(Compilation& compilation, std::string_view name, Position at,
                       std::string_view output) {
  cases_.push_back(
      JsonObject(Case(compilation, nullptr, {name, TestHeader::Expects::kOutput, output}, at)));
}

JsonMembers Suite::Case(Compilation& compilation, const TopLevel* test, const TestHeader& header,
                        Position at) const {
  JsonMembers entry = HeaderJson(header, at);
  try {
    const LinkedImage image = compilation.Link(test);
    entry["image"] = ToHex(image.bytes);
    entry.merge(DebugTables(image, is_brief_ ? at.source : nullptr));
  } catch (const MissingBuiltin& missing) {
    entry["unavailable"] = JsonString(missing.reason);
  }
  return entry;
}

std::string Suite::ToJson() const {
  const JsonMembers members{
      {"format", JsonNumber(kJsonFormat)}, {"cases", JsonArray(cases_)}, {"probes", probes_}};
  return JsonObject(members) + "\n";
}

}  // namespace hh::compiler
