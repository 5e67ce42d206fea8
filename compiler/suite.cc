#include "compiler/suite.h"

#include <algorithm>
#include <array>
#include <set>

#include "compiler/reach.h"

namespace hh::compiler {
namespace {

constexpr int kFormat = 1;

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

Json NameOf(const Lambda* function) {
  if (function == nullptr) return JsonString("");
  if (!function->name.empty()) return JsonString(function->name);
  if (function->test.empty()) return JsonString("the top level");
  return JsonString("the test " + std::string(function->test));
}

// "lines" has rows of an offset, a file and a line, and then those of each macro's use and each
// call that the code was inlined at. Made-up code has no file and line. "functions" has their
// names. If `own` is given, the library's other files have 0 for every line.
JsonMembers DebugTables(const LinkedImage& image, const Source* own = nullptr) {
  std::vector<Json> lines;
  std::vector<Json> functions;
  std::string places;  // The rest of a row, after its offset.
  std::string last_places;
  std::vector<Json> names;
  const auto add = [&](const Position& place, Json name) {
    if (place.source == nullptr) return;
    const bool has_line = own == nullptr || place.source == own || !place.source->is_library();
    places.append(",").append(JsonString(place.source->name()));
    places.append(",").append(JsonNumber(has_line ? place.line() : 0));
    names.push_back(std::move(name));
  };
  for (const auto& [offset, at] : image.lines) {
    places.clear();
    names.clear();
    for (const Position* place = &at; place != nullptr; place = place->inlined_at) {
      if (place->macro != nullptr)
        add(place->macro->at, JsonString("the macro " + std::string(place->macro->text)));
      add(*place, NameOf(place->function));
    }
    Json row_names = JsonArray(names);
    if (!lines.empty() && places == last_places && row_names == functions.back()) continue;
    lines.push_back("[" + JsonNumber(offset) + places + "]");
    functions.push_back(std::move(row_names));
    last_places = places;
  }
  return {{"lines", JsonArray(lines)}, {"functions", JsonArray(functions)}};
}

Json Probes(const Compilation& compilation) {
  constexpr std::array kKinds{"entry", "line", "call", "allocation", "arm", "guard", "guarded"};
  std::vector<Json> rows;
  for (const auto& [kind, at] : compilation.probes()) {
    rows.push_back(JsonArray(std::array{JsonString(kKinds.at(static_cast<std::size_t>(kind))),
                                        JsonString(at.source->name()), JsonNumber(at.line()),
                                        NameOf(at.function), JsonNumber(at.function->at.line())}));
  }
  return JsonArray(rows);
}

JsonMembers Heading(const TestHeading& heading, Position at) {
  constexpr std::array kExpects{"checks", "error", "output"};
  return {{"name", JsonString(heading.name)},
          {"file", JsonString(at.source->name())},
          {"line", JsonNumber(at.line())},
          {"expects", JsonString(kExpects.at(static_cast<std::size_t>(heading.expects)))},
          {"text", ToHex(heading.text)}};
}

}  // namespace

std::string DebugJson(const Compilation& compilation, const LinkedImage& image) {
  JsonMembers members = DebugTables(image);
  members["format"] = JsonNumber(kFormat);
  members["checksum"] = JsonNumber(Read32(&image.bytes[8]));
  members["probes"] = Probes(compilation);
  return JsonObject(members) + "\n";
}

std::string NamesJson(const Compilation& compilation) {
  std::vector<Json> rows;
  for (const auto& [name, kind, at, is_available] : compilation.names()) {
    rows.push_back(JsonObject({{"name", JsonString(name)},
                               {"kind", JsonString(kind)},
                               {"available", JsonBool(is_available)},
                               {"file", JsonString(at.source != nullptr ? at.source->name() : "")},
                               {"line", JsonNumber(at.source != nullptr ? at.line() : 0)}}));
  }
  return JsonArray(rows) + "\n";
}

void Suite::AddTests(Compilation& compilation, std::span<const Position> of_no_target) {
  probes_ = Probes(compilation);
  std::set<std::string_view> names;
  for (const Unit* test : compilation.Tests()) {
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
    JsonMembers entry = Heading({unique, TestHeading::Expects::kChecks, ""}, at);
    entry["unavailable"] = JsonString("left out by " + left_out_by);
    entry["for_no_board"] = JsonBool(std::count(of_no_target.begin(), of_no_target.end(), at) > 0);
    cases_.push_back(JsonObject(entry));
  }
}

void Suite::AddProgram(Compilation& compilation, std::string_view name, Position at,
                       std::string_view output) {
  cases_.push_back(
      JsonObject(Case(compilation, nullptr, {name, TestHeading::Expects::kOutput, output}, at)));
}

JsonMembers Suite::Case(Compilation& compilation, const Unit* test, const TestHeading& heading,
                        Position at) const {
  JsonMembers entry = Heading(heading, at);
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
      {"format", JsonNumber(kFormat)}, {"cases", JsonArray(cases_)}, {"probes", probes_}};
  return JsonObject(members) + "\n";
}

}  // namespace hh::compiler
