#include "compiler/driver/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace hh::compiler {

Json JsonString(std::string_view text) {
  const auto is_plain = [](char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
  };
  if (!std::all_of(text.begin(), text.end(), is_plain)) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
  Json json(text.size() + 2, '"');
  text.copy(&json[1], text.size());
  return json;
}

Json JsonArray(std::span<const Json> items) {
  Json json = "[";
  for (const Json& item : items) json.append(json.size() > 1 ? "," : "").append(item);
  json += ']';
  return json;
}

Json JsonObject(const JsonMembers& members) {
  Json json = "{";
  for (const auto& [key, value] : members) {
    json.append(json.size() > 1 ? "," : "").append(JsonString(key)).append(":").append(value);
  }
  json += '}';
  return json;
}

}  // namespace hh::compiler
