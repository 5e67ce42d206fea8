// Little-endian numbers at any alignment, and CRC-32.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hh {

using Bytes = std::span<const std::uint8_t>;

// These are written without loops, because compilers recognise this form and emit a single load
// where the processor allows it.
constexpr std::uint32_t Read16(const std::uint8_t* at) { return at[0] | std::uint32_t{at[1]} << 8; }
constexpr std::uint32_t Read24(const std::uint8_t* at) {
  return Read16(at) | std::uint32_t{at[2]} << 16;
}
constexpr std::uint32_t Read32(const std::uint8_t* at) { return Read16(at) | Read16(at + 2) << 16; }

constexpr std::uint32_t ReadLittle(const std::uint8_t* at, std::size_t size) {
  std::uint32_t number = 0;
  while (size > 0) number = number << 8 | at[--size];
  return number;
}

constexpr void WriteLittle(std::uint8_t* at, std::size_t size, std::uint32_t number) {
  for (std::size_t i = 0; i < size; ++i, number >>= 8) at[i] = static_cast<std::uint8_t>(number);
}

// The CRC is computed four bits at a time. That table takes 64 bytes of flash, whereas one for
// eight bits would take 1 KiB.
inline constexpr auto kCrcTable = [] {
  std::array<std::uint32_t, 16> table{};
  for (std::uint32_t i = 0; i < table.size(); ++i) {
    std::uint32_t crc = i;
    for (int bit = 0; bit < 4; ++bit) crc = crc >> 1 ^ ((crc & 1) != 0 ? 0xEDB88320U : 0);
    table[i] = crc;
  }
  return table;
}();

// The CRC-32 of zlib, continued from `crc`.
constexpr std::uint32_t Crc32(Bytes bytes, std::uint32_t crc = 0) {
  crc = ~crc;
  for (const std::uint8_t byte : bytes) {
    crc ^= byte;
    crc = crc >> 4 ^ kCrcTable[crc & 15];
    crc = crc >> 4 ^ kCrcTable[crc & 15];
  }
  return ~crc;
}

}  // namespace hh
