// The board and configuration to compile for, read from the description that the build generates.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/builtin_id.h"
#include "vm/image_header.h"

namespace hh::compiler {

struct TargetBuiltin {
  std::string name;
  BuiltinId id;
  std::string parameters;  // One letter for each, as in vm/builtin.h.
  std::size_t required;
  bool variadic;
  bool reserved;                       // If false, a program may shadow the name.
  std::string grant;                   // The grant that a guest needs to use it.
  bool controls_guests;                // If so, no grant lets a guest use it.
  std::optional<std::uint8_t> number;  // Empty if this target does not have it.
};

struct TargetConstant {
  std::string name;
  std::int32_t value;
};

struct Target {
  // Returns one of the builtins that every description lists. Throws if it is not there.
  const TargetBuiltin& Builtin(BuiltinId id) const;
  // Makes every builtin unavailable unless its grant is in `words`. Throws for an unknown grant.
  void Restrict(const std::vector<std::string>& words);
  // Returns the error message for a use of `name`, which needs the unavailable `builtin`.
  std::string MissingBuiltinMessage(std::string_view name, std::string_view builtin) const;

  std::string board;
  std::string config;
  Version version;
  std::uint32_t seed = 0;
  std::endian byte_order = std::endian::little;
  std::vector<std::string> defines;
  std::vector<TargetBuiltin> builtins{};
  std::vector<TargetConstant> constants{};
  std::vector<std::string> errors{};
  bool is_restricted = false;
};

}  // namespace hh::compiler
