#include "compiler/suite.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "compiler/reach.h"

namespace hh::compiler {
namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string ToHex(const auto& bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const std::uint8_t byte : bytes) hex += {kDigits[byte >> 4], kDigits[byte & 15]};
  return hex;
}

std::string NameOf(const Lambda* function) {
  if (function == nullptr) return "";
  if (!function->name.empty()) return std::string(function->name);
  return function->test.empty() ? "the top level" : "the test " + std::string(function->test);
}

// "lines" has rows of an offset, a file and a line, and then those of each macro's use and each
// call that the code was inlined at. Made-up code has no file and line. "functions" has their
// names. If `own` is given, the library's other files have 0 for every line.
Json DebugTables(const LinkedImage& image, const Source* own = nullptr) {
  Json lines = Json::array();
  Json functions = Json::array();
  for (const auto& [offset, at] : image.lines) {
    Json row = Json::array({lines.empty() ? Json() : lines.back()[0]});
    Json names = Json::array();
    const auto add = [&](const Position& place, const std::string& name) {
      if (place.source == nullptr) return;
      const bool has_line = own == nullptr || place.source == own || !place.source->is_library();
      row.insert(row.end(), {place.source->name(), has_line ? place.line() : 0});
      names.push_back(name);
    };
    for (const Position* place = &at; place != nullptr; place = place->inlined_at) {
      if (place->macro != nullptr)
        add(place->macro->at, "the macro " + std::string(place->macro->text));
      add(*place, NameOf(place->function));
    }
    if (!lines.empty() && row == lines.back() && names == functions.back()) continue;
    row[0] = offset;
    lines.push_back(std::move(row));
    functions.push_back(std::move(names));
  }
  return {{"lines", std::move(lines)}, {"functions", std::move(functions)}};
}

Json Probes(const Compilation& compilation) {
  constexpr std::array kKinds{"entry", "line", "call", "allocation", "arm", "guard", "guarded"};
  Json rows = Json::array();
  for (const auto& [kind, at] : compilation.probes()) {
    rows.push_back({kKinds.at(static_cast<std::size_t>(kind)), at.source->name(), at.line(),
                    NameOf(at.function), at.function->at.line()});
  }
  return rows;
}

Json Heading(const TestHeading& heading, Position at) {
  constexpr std::array kExpects{"checks", "error", "output"};
  return {{"name", heading.name},
          {"file", at.source->name()},
          {"line", at.line()},
          {"expects", kExpects.at(static_cast<std::size_t>(heading.expects))},
          {"text", ToHex(heading.text)}};
}

}  // namespace

std::string DebugJson(const Compilation& compilation, const LinkedImage& image) {
  Json json = DebugTables(image);
  json.update({{"format", kFormat},
               {"checksum", Read32(&image.bytes[8])},
               {"probes", Probes(compilation)}});
  return Dump(json);
}

std::string NamesJson(const Compilation& compilation) {
  Json rows = Json::array();
  for (const auto& [name, kind, at, is_available] : compilation.names()) {
    rows.push_back({{"name", name},
                    {"kind", kind},
                    {"available", is_available},
                    {"file", at.source != nullptr ? at.source->name() : ""},
                    {"line", at.source != nullptr ? at.line() : 0}});
  }
  return Dump(rows);
}

struct Suite::Cases {
  Json list = Json::array();
  Json probes = Json::array();
};

Suite::Suite(bool is_brief) : is_brief_(is_brief), cases_(std::make_unique<Cases>()) {}
Suite::~Suite() = default;

void Suite::AddTests(Compilation& compilation, std::span<const Position> of_no_target) {
  cases_->probes = Probes(compilation);
  std::set<std::string_view> names;
  for (const Unit* test : compilation.Tests()) {
    Add(compilation, test, *test->test, test->lambda->at);
    cases_->list.back()["milestones"] = true;
    names.insert(test->test->name);
  }
  for (const auto& [at, form, name, left_out_by] : compilation.written_tests()) {
    if (left_out_by.empty()) continue;
    // The two arms of a conditional may each have a test of one name.
    std::string unique(name);
    if (!names.insert(name).second) unique += " (line " + std::to_string(at.line()) + ")";
    Json entry = Heading({unique, TestHeading::Expects::kChecks, ""}, at);
    entry["unavailable"] = "left out by " + left_out_by;
    entry["for_no_board"] = std::count(of_no_target.begin(), of_no_target.end(), at) > 0;
    cases_->list.push_back(std::move(entry));
  }
}

void Suite::AddProgram(Compilation& compilation, std::string_view name, Position at,
                       std::string_view output) {
  Add(compilation, nullptr, {name, TestHeading::Expects::kOutput, output}, at);
}

void Suite::Add(Compilation& compilation, const Unit* test, const TestHeading& heading,
                Position at) {
  Json entry = Heading(heading, at);
  try {
    const LinkedImage image = compilation.Link(test);
    entry["image"] = ToHex(image.bytes);
    entry.update(DebugTables(image, is_brief_ ? at.source : nullptr));
  } catch (const MissingBuiltin& missing) {
    entry["unavailable"] = missing.reason;
  }
  cases_->list.push_back(std::move(entry));
}

bool Suite::empty() const { return cases_->list.empty(); }

std::string Suite::ToJson() const {
  return Dump({{"format", kFormat}, {"cases", cases_->list}, {"probes", cases_->probes}});
}

}  // namespace hh::compiler
