// The constants that one image needs, and where they lie in it.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "compiler/ir/constants.h"

namespace hh::compiler {

// Appends the low `size` bytes of `number`.
void AppendNumber(std::vector<std::uint8_t>& bytes, std::size_t size, std::uint32_t number,
                  std::endian order);

class ConstantPool {
 public:
  ConstantPool(const Constants& constants, std::endian byte_order)
      : constants_(constants), byte_order_(byte_order) {}

  // Adds `constant` and all objects that it refers to. Throws an error at `at` if the pool gets too
  // large.
  void Add(Position at, Word constant);
  // Call this after the last `Add`. `number_of` maps a `Lambda::id` to the function's number in the
  // image.
  void LayOut(const std::function<std::uint32_t(std::uint32_t)>& number_of);

  // Converts a reference into `Constants` to one into the image. Any other value is returned as it
  // is.
  Word Relocate(Word field) const;
  // Where the structures start and the pool ends, in words from the start of the image.
  std::uint32_t structures_index() const { return structures_index_; }
  std::uint32_t end_index() const;
  const std::vector<std::uint8_t>& bytes() const { return bytes_; }

 private:
  const Constants& constants_;
  std::endian byte_order_;
  std::map<Word, std::uint32_t> places_;  // In the order of `constants_`.
  std::size_t words_ = 0;
  std::uint32_t structures_index_ = 0;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace hh::compiler
