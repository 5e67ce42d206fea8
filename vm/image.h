// The layout of an image after its header. Unlike the header, it may change between interpreter
// versions. The VM uses the image in place, so everything except the code consists of aligned words
// in the target's byte order:
//
//   contents    one `Contents`
//   texts       symbols in the order of their names, then strings and boxes
//   structures  pairs, tuples, nodes and closures, each pointing only at what comes before it
//   functions   one `Function` each; the first is the top level
//   code        the functions' instructions, in the same order
#pragma once

#include <cstdint>

#include "vm/image_header.h"
#include "vm/value.h"

namespace hh {

struct Contents {
  Word structures;  // Where that section starts, in words from the start of the image.
  Word functions;   // Likewise.
  std::uint16_t function_count;
  std::uint16_t global_count;
};

// An entry of the function table. A function's parameters are its fixed ones, then the list of
// remaining arguments if it takes one, then the values that it captures. A closure is therefore
// just a function together with its last arguments.
struct Function {
  static constexpr Function Make(std::uint32_t entry, std::uint32_t arity, bool has_rest,
                                 std::uint16_t parameters, std::uint16_t frame) {
    return {entry << 9 | (has_rest ? 0x100U : 0U) | arity, parameters, frame};
  }

  // The offset of the function's code, in bytes from the start of the image.
  constexpr std::uint32_t entry() const { return signature >> 9; }
  constexpr bool has_rest() const { return (signature & 0x100) != 0; }
  constexpr std::uint32_t arity() const { return signature & 0xFF; }
  constexpr std::uint32_t declared() const { return arity() + (has_rest() ? 1 : 0); }
  constexpr std::uint32_t captures() const { return parameters - declared(); }

  Word signature;
  std::uint16_t parameters;
  std::uint16_t frame;  // The most slots that it ever holds, parameters included.
};

inline constexpr std::uint32_t kTextsIndex = (kHeaderSize + sizeof(Contents)) / sizeof(Word);
inline constexpr std::uint32_t kMaxImageBytes = 1U << 23;

// A view of an image that starts on a word boundary.
class Image {
 public:
  Image() = default;
  explicit Image(const std::uint8_t* start) : start_(start) {}

  const std::uint8_t* bytes() const { return start_; }
  const Word* words() const { return reinterpret_cast<const Word*>(start_); }
  const Contents& contents() const {
    return *reinterpret_cast<const Contents*>(start_ + kHeaderSize);
  }
  const Function* functions() const {
    return reinterpret_cast<const Function*>(words() + contents().functions);
  }

 private:
  const std::uint8_t* start_ = nullptr;
};

}  // namespace hh
