#include "compiler/target.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/directives.h"
#include "compiler/source.h"

namespace hh::compiler {

Target Target::Parse(std::string_view json, std::string_view origin) try {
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
    target.builtins.push_back(
        {builtin.at("name"), builtin.at("parameters"), builtin.at("required"),
         builtin.at("variadic"), builtin.at("reserved"), builtin.at("grant"),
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

// The language makes the Unix constants macros. Any other is a variable, so that a program's own
// binding of its name wins.
std::string Target::Prelude() const {
  constexpr std::string_view kUnix = "unix-";
  std::string text = "(def-syntax $errors (";
  for (const std::string& error : errors) text += " " + error;
  text += "))\n";
  for (std::size_t number = 0; number < errors.size(); ++number)
    text += "(def-syntax ($error-number " + errors[number] + ") " + std::to_string(number) + ")\n";
  text += "(def-syntax $grants (";
  for (const TargetBuiltin& builtin : builtins) text += builtin.number ? " " + builtin.grant : "";
  text += "))\n";
  for (const auto& [name, value] : constants) {
    const bool is_unix = name.starts_with(kUnix);
    text += (is_unix ? "(def-syntax " : "(set ") + name + " " + std::to_string(value) + ")\n";
    if (is_unix && IsDirectiveName(name))
      text += "#define unix-HAVE-" + name.substr(kUnix.size()) + "\n";
  }
  return text;
}

void Target::Restrict(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (std::none_of(builtins.begin(), builtins.end(),
                     [&](auto& it) { return it.number && it.grant == word; })) {
      throw CompileError("the grant " + Quoted(word) +
                         " is neither basics nor a builtin of this target that needs one");
    }
  }
  for (TargetBuiltin& builtin : builtins) {
    const bool is_granted = std::count(words.begin(), words.end(), builtin.grant) > 0;
    if (!is_granted || builtin.name.starts_with("$guest-")) builtin.number.reset();
  }
  is_restricted = true;
}

std::string Target::Lacks(std::string_view name, std::string_view builtin) const {
  const auto needed =
      std::find_if(builtins.begin(), builtins.end(), [&](auto& it) { return it.name == builtin; });
  if (is_restricted && needed != builtins.end())
    return Quoted(name) + " needs the grant " + Quoted(needed->grant);
  return "configuration " + Quoted(config) + " of board " + Quoted(board) + " lacks the builtin " +
         Quoted(name);
}

}  // namespace hh::compiler
