#include "compiler/driver/target_description.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/front/directives.h"
#include "compiler/ir/source.h"
#include "vm/builtins/core.h"

namespace hh::compiler {
namespace {

constexpr bool IsCoreBuiltin(std::string_view name) {
  return std::any_of(builtins::kCore.begin(), builtins::kCore.end(),
                     [name](const Declaration& declared) { return declared.name == name; });
}

#define HH_CHECK_DECLARED(id, name) static_assert(IsCoreBuiltin(name));
HH_CORE_BUILTIN_IDS(HH_CHECK_DECLARED)
#undef HH_CHECK_DECLARED

BuiltinId IdOfBuiltin(std::string_view wanted) {
#define HH_MATCH(id, name) \
  if (wanted == (name)) return BuiltinId::k##id;
  HH_CORE_BUILTIN_IDS(HH_MATCH)
  HH_BOARD_BUILTIN_IDS(HH_MATCH)
#undef HH_MATCH
  return BuiltinId::kOther;
}

}  // namespace

Target ParseTarget(std::string_view json, std::string_view origin) try {
  const auto description = nlohmann::json::parse(json);
  const auto& version = description.at("version");
  Target target{
      .board = description.at("board").at("name"),
      .config = description.at("config"),
      .version = {version.at(0), version.at(1), version.at(2)},
      .seed = description.at("seed"),
      .byte_order = description.at("byte_order") == "big" ? std::endian::big : std::endian::little,
      .defines = description.at("defines"),
  };
  for (const auto& builtin : description.at("builtins")) {
    const auto& number = builtin.at("number");
    const std::string name = builtin.at("name");
    target.builtins.push_back(
        {name, IdOfBuiltin(name), builtin.at("parameters"), builtin.at("required"),
         builtin.at("variadic"), builtin.at("reserved"), builtin.at("grant"),
         name.starts_with("$guest-"),
         number.is_null() ? std::nullopt : std::optional(number.get<std::uint8_t>())});
  }
  for (const auto& constant : description.at("constants")) {
    target.constants.push_back({constant.at("name"), constant.at("value")});
  }
  for (const auto& error : description.at("errors")) target.errors.push_back(error.at("name"));
  return target;
} catch (const nlohmann::json::exception& error) {
  throw CompileError(std::string(origin) + " is not a target description: " + error.what());
}

// The language defines the Unix constants as macros. Every other constant is a variable, so that a
// program can shadow it.
std::string Prelude(const Target& target) {
  constexpr std::string_view kUnix = "unix-";
  std::string text = "(def-syntax $errors (";
  for (const std::string& error : target.errors) text += " " + error;
  text += "))\n";
  for (std::size_t number = 0; number < target.errors.size(); ++number)
    text += "(def-syntax ($error-number " + target.errors[number] + ") " + std::to_string(number) +
            ")\n";
  text += "(def-syntax $grants (";
  for (const TargetBuiltin& builtin : target.builtins) {
    if (builtin.number) text += " " + builtin.grant;
  }
  text += "))\n";
  for (const auto& [name, value] : target.constants) {
    const bool is_unix = name.starts_with(kUnix);
    text += (is_unix ? "(def-syntax " : "(set ") + name + " " + std::to_string(value) + ")\n";
    if (is_unix && IsDirectiveName(name))
      text += "#define unix-HAVE-" + name.substr(kUnix.size()) + "\n";
  }
  return text;
}

}  // namespace hh::compiler
