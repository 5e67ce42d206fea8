// Collects one function's instructions. It tracks the stack depth, drops unreachable code, fuses
// neighbours, and widens the jumps that need it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/ir/source.h"
#include "vm/instructions.h"
#include "vm/value.h"

namespace hh::compiler {

constexpr std::uint32_t kMaxByte = 0xFF;  // The largest operand of one byte.

// The code from `offset` up to the next entry was generated for the source at `at`.
struct LineEntry {
  std::uint32_t offset;
  Position at;
};

class Assembler {
 public:
  using Label = std::uint32_t;
  using Operands = std::array<std::uint32_t, kMaxOperands>;

  explicit Assembler(std::size_t parameters)
      : depth_(static_cast<std::int64_t>(parameters)), frame_(depth_) {}

  // For a jump, the operand is a label. If the instruction takes a varying number of values, as a
  // call does, `values` is that number, including the one in the accumulator.
  void Emit(Position at, Op op, Operands operands = {}, std::size_t values = 0);
  Label NewLabel();
  void Place(Label label);

  bool reachable() const { return reachable_; }
  std::uint32_t depth() const { return static_cast<std::uint32_t>(depth_); }
  std::size_t frame() const { return frame_; }

  // Appends the code to `image`.
  void Encode(std::vector<std::uint8_t>& image, std::vector<LineEntry>& lines);

 private:
  struct Instruction {
    std::optional<Label> Target() const;
    std::size_t Size() const;

    Op op;
    Operands operands;
    Position at;
    bool is_far = false;
  };
  struct LabelState {
    std::optional<std::int64_t> depth;  // Known once something jumps here.
    std::size_t instruction = 0;
  };

  bool FuseWithLast(const Instruction& next);
  std::vector<std::uint32_t> LayOut();

  std::vector<Instruction> code_;
  std::vector<LabelState> labels_;
  std::int64_t depth_;
  std::int64_t frame_;
  bool reachable_ = true;
  bool after_label_ = true;
  std::optional<std::uint32_t> slot_in_accumulator_;
};

}  // namespace hh::compiler
