// Writes JSON with no spaces, and with keys in alphabetical order. A `Json` is a value's text.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace hh::compiler {

using Json = std::string;
using JsonMembers = std::map<std::string_view, Json>;

// Bytes that are not UTF-8 become U+FFFD.
Json JsonString(std::string_view text);
inline Json JsonNumber(std::size_t number) { return std::to_string(number); }
inline Json JsonBool(bool is_true) { return is_true ? "true" : "false"; }
Json JsonArray(std::span<const Json> items);
Json JsonObject(const JsonMembers& members);

}  // namespace hh::compiler
