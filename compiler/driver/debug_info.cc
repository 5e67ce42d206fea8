#include "compiler/driver/debug_info.h"

#include <array>
#include <utility>
#include <vector>

namespace hh::compiler {
namespace {

Json NameOf(const Lambda* function) {
  if (function == nullptr) return JsonString("");
  if (!function->name.empty()) return JsonString(function->name);
  if (function->test.empty()) return JsonString("the top level");
  return JsonString("the test " + std::string(function->test));
}

}  // namespace

JsonMembers DebugTables(const LinkedImage& image, const Source* own) {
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

std::string DebugJson(const Compilation& compilation, const LinkedImage& image) {
  JsonMembers members = DebugTables(image);
  members["format"] = JsonNumber(kJsonFormat);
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

}  // namespace hh::compiler
