#pragma once

#include <bit>
#include <cstdint>

// Returns the low seven bits of `character`, with an even parity bit as the eighth.
constexpr std::uint8_t WithEvenParity(std::uint8_t character) {
  const unsigned bits = character & 0x7FU;
  return bits | (std::popcount(bits) % 2 << 7);
}
