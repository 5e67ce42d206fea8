#include "compiler/back/assembler.h"

#include <algorithm>

namespace hh::compiler {
namespace {

struct Fusion {
  Op first;
  Op second;
  Op fused;  // Takes the operands of both.
};

constexpr std::array kFusions{
    Fusion{Op::kPush, Op::kInt8, Op::kPushInt8},
    Fusion{Op::kPush, Op::kInt16, Op::kPushInt16},
    Fusion{Op::kPush, Op::kInt32, Op::kPushInt32},
    Fusion{Op::kPush, Op::kConstant, Op::kPushConstant},
    Fusion{Op::kPush, Op::kLoad, Op::kPushLoad},
    Fusion{Op::kLoad, Op::kPush, Op::kLoadPush},
    Fusion{Op::kLoad, Op::kAddInt, Op::kLoadAddInt},
    Fusion{Op::kLoad, Op::kCar, Op::kLoadCar},
    Fusion{Op::kLoad, Op::kCdr, Op::kLoadCdr},
    Fusion{Op::kLoad, Op::kField, Op::kLoadField},
    Fusion{Op::kLoad, Op::kLookup, Op::kLoadLookup},
    Fusion{Op::kPushLoad, Op::kAddInt, Op::kPushLoadAddInt},
    Fusion{Op::kPushLoad, Op::kCar, Op::kPushLoadCar},
    Fusion{Op::kPushLoad, Op::kLookup, Op::kPushLoadLookup},
    Fusion{Op::kLoad, Op::kReturn, Op::kLoadReturn},
};

void Append(std::vector<std::uint8_t>& image, Op op, const Assembler::Operands& operands) {
  image.push_back(static_cast<std::uint8_t>(op));
  for (std::size_t i = 0; i < kMaxOperands; ++i) {
    const std::size_t size = SizeOf(FormatOf(op).operands[i]);
    image.resize(image.size() + size);
    WriteLittle(image.data() + image.size() - size, size, operands[i]);
  }
}

std::size_t OperandIndex(Op op, Operand wanted) {
  const auto operands = FormatOf(op).operands;
  return std::find(operands.begin(), operands.end(), wanted) - operands.begin();
}

}  // namespace

std::optional<Assembler::Label> Assembler::Instruction::Target() const {
  const std::size_t index = OperandIndex(op, Operand::kJump);
  return index < kMaxOperands ? std::optional(operands[index]) : std::nullopt;
}

// Conditional jumps have only a short form. A far one becomes three instructions: the conditional
// jump to the third, a `Jump` over the third, and a `JumpFar` to the target.
std::size_t Assembler::Instruction::Size() const {
  if (!is_far) return SizeOf(op);
  return SizeOf(Op::kJumpFar) + (op == Op::kJump ? 0 : SizeOf(op) + SizeOf(Op::kJump));
}

void Assembler::Emit(Position at, Op op, Operands operands, std::size_t values) {
  if (!reachable_ || (op == Op::kLoad && slot_in_accumulator_ == operands[0])) return;
  depth_ += FormatOf(op).stack;
  depth_ -= op == Op::kDrop ? operands[0] : SlotsPopped(values);
  frame_ = std::max(frame_, depth_);
  reachable_ = FormatOf(op).flow == Flow::kNext;

  const Instruction instruction{op, operands, at};
  const std::optional<Label> target = instruction.Target();
  if (target) labels_[*target].depth = depth_;
  if (op == Op::kLoad || op == Op::kStore) {
    slot_in_accumulator_ = operands[0];
  } else if (op == Op::kPush) {
    slot_in_accumulator_ = depth() - 1;
  } else if (!target || FormatOf(op).stack != 0 || op == Op::kCatch) {
    slot_in_accumulator_.reset();
  }
  if (!FuseWithLast(instruction)) code_.push_back(instruction);
  after_label_ = false;
}

bool Assembler::FuseWithLast(const Instruction& next) {
  if (after_label_) return false;
  Instruction& last = code_.back();
  if (last.op == Op::kDrop && next.op == Op::kDrop &&
      last.operands[0] + next.operands[0] <= kMaxByte) {
    last.operands[0] += next.operands[0];
    return true;
  }
  const auto* fusion = std::find_if(kFusions.begin(), kFusions.end(), [&](const Fusion& row) {
    return row.first == last.op && row.second == next.op;
  });
  if (fusion == kFusions.end()) return false;
  last.operands[OperandIndex(last.op, Operand::kNone)] = next.operands[0];
  last.op = fusion->fused;
  last.at = next.at;
  return true;
}

Assembler::Label Assembler::NewLabel() {
  labels_.emplace_back();
  return labels_.size() - 1;
}

void Assembler::Place(Label label) {
  if (!labels_[label].depth) return;
  labels_[label].instruction = code_.size();
  depth_ = *labels_[label].depth;
  reachable_ = true;
  after_label_ = true;
  slot_in_accumulator_.reset();
}

// Widens jumps until all reach their targets. Returns the offset of each instruction, and of the
// end.
std::vector<std::uint32_t> Assembler::LayOut() {
  std::vector<std::uint32_t> offsets(code_.size() + 1);
  for (bool widened = true; widened;) {
    widened = false;
    for (std::size_t i = 0; i < code_.size(); ++i) offsets[i + 1] = offsets[i] + code_[i].Size();
    for (std::size_t i = 0; i < code_.size(); ++i) {
      const std::optional<Label> target = code_[i].Target();
      if (!target || code_[i].is_far) continue;
      code_[i].is_far = offsets[labels_[*target].instruction] - offsets[i + 1] > kMaxByte;
      widened = widened || code_[i].is_far;
    }
  }
  return offsets;
}

void Assembler::Encode(std::vector<std::uint8_t>& image, std::vector<LineEntry>& lines) {
  const std::vector<std::uint32_t> offsets = LayOut();
  for (std::size_t i = 0; i < code_.size(); ++i) {
    auto [op, operands, at, is_far] = code_[i];
    if (lines.empty() || lines.back().at != at) {
      lines.push_back({static_cast<std::uint32_t>(image.size()), at});
    }
    std::uint32_t distance = 0;
    if (const std::optional<Label> target = code_[i].Target()) {
      distance = offsets[labels_[*target].instruction] - offsets[i + 1];
      operands[OperandIndex(op, Operand::kJump)] = is_far ? SizeOf(Op::kJump) : distance;
    }
    if (!is_far || op != Op::kJump) Append(image, op, operands);
    if (is_far && op != Op::kJump) Append(image, Op::kJump, {SizeOf(Op::kJumpFar)});
    if (is_far) Append(image, Op::kJumpFar, {distance});
  }
}

}  // namespace hh::compiler
