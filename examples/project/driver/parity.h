#pragma once

#include <bit>
#include <cstdint>

// The seven bits of `character`, and an eighth that makes the number of ones even.
constexpr std::uint8_t WithEvenParity(std::uint8_t character) {
  const unsigned bits = character & 0x7FU;
  return bits | (std::popcount(bits) % 2 << 7);
}
