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

  // Adds `constant` and all that it leads to. Throws, blaming `at`, when there is too much.
  void Add(Position at, Word constant);
  // Once all is added. `number_of` gives the function for a `Lambda::id`.
  void LayOut(const std::function<std::uint32_t(std::uint32_t)>& number_of);

  // A field as the image has it.
  Word Relocate(Word field) const;
  // In words from the start of the image.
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
