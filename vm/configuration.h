// A configuration is the set of builtins that one build of the interpreter offers. Its seed is a
// checksum of that set and of the instructions. An image runs only on an interpreter with the seed
// that it was compiled for.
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
  // The version lives in an object file of its own, so that stepping it changes no other object
  // file.
  const Version& version;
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

// Computes the seed: a CRC-32 of everything that an image assumes about the interpreter. Opcodes
// and builtin numbers are covered implicitly, by the order in which the names are added.
constexpr std::uint32_t Seed(std::span<const Declaration> declarations, System system) {
  // `Crc32` is written out here, because evaluating a function call for each byte at compile time
  // would add seconds to the build.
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
