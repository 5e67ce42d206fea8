// What one build of the interpreter offers, and the seed that sums it up.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "vm/builtin.h"
#include "vm/bytes.h"
#include "vm/image_header.h"
#include "vm/instructions.h"

namespace hh {

struct Configuration {
  const Version& version;  // Kept apart, so that it alone differs when only the number is stepped.
  std::uint32_t seed;
  std::span<const Builtin> builtins;
};

// The facts about a target that conditional compilation can bake into an image.
struct System {
  std::endian byte_order;
  bool is_linux;

  // Calls `visit` with each directive name that the compiler predefines.
  constexpr void ForEachDefine(auto visit) const {
    visit(byte_order == std::endian::little ? "HH_LEAST_SIGNIFICANT_BYTE_FIRST"
                                            : "HH_MOST_SIGNIFICANT_BYTE_FIRST");
    if (is_linux) {
      visit("HH_UNIX");
      visit("HH_LINUX");
    }
  }
};

#ifdef __linux__
inline constexpr System kThisSystem{std::endian::native, true};
#else
inline constexpr System kThisSystem{std::endian::native, false};
#endif

// A digest of all that an image assumes. Numbers enter through the order of the names.
constexpr std::uint32_t Seed(std::span<const Declaration> declarations, System system) {
  // This is `Crc32` spelled out: at compile time, a call for each byte takes seconds in all.
  std::uint32_t crc = ~std::uint32_t{0};
  const std::uint32_t* const table = kCrcTable.data();
  const auto add_number = [&](std::uint32_t number, std::size_t bytes) {
    crc ^= number;
    for (std::size_t half = 0; half < 2 * bytes; ++half) crc = crc >> 4 ^ table[crc & 15];
  };
  const auto add = [&](std::string_view text) {
    std::uint32_t sum = crc;
    for (const char letter : text) {
      sum ^= static_cast<std::uint8_t>(letter);
      sum = sum >> 4 ^ table[sum & 15];
      sum = sum >> 4 ^ table[sum & 15];
    }
    crc = sum;
    add_number(0, 1);
  };
  for (std::size_t op = 0; op < kFormats.size(); ++op) {
    add(kInstructionNames[op]);
    for (const Operand operand : FormatOf(static_cast<Op>(op)).operands) {
      add(NameOf(operand));
      add_number(SizeOf(operand), 1);
    }
  }
  for (const Declaration& declared : declarations) {
    add(declared.name);
    add(declared.parameters);
    if (!declared.is_builtin()) add_number(declared.value, sizeof(declared.value));
  }
  system.ForEachDefine(add);
  return ~crc;
}

}  // namespace hh
