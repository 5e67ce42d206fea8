#include "vm/verifier.h"

#include <algorithm>
#include <array>

#include "vm/image.h"
#include "vm/instructions.h"
#include "vm/tree.h"

namespace hh {
namespace {

class Verifier {
 public:
  Verifier(Bytes image, std::span<const Builtin> builtins, std::span<Value> scratch)
      : image_(image.data()), size_(image.size()), builtins_(builtins), jumps_(scratch) {}

  Refusal Run() {
    if (SectionsAreValid() && StructuresAreValid() && FunctionsAreValid()) return Refusal::kNone;
    return out_of_scratch_ ? Refusal::kTooLarge : Refusal::kMalformed;
  }

 private:
  const Contents& contents() const { return image_.contents(); }

  bool SectionsAreValid() const {
    if (reinterpret_cast<std::uintptr_t>(image_.bytes()) % alignof(Word) != 0) return false;
    if (size_ < kTextsIndex * sizeof(Word) || size_ >= kMaxImageBytes) return false;
    return kTextsIndex <= contents().structures && contents().structures <= contents().functions &&
           contents().functions < size_ && contents().function_count > 0 && CodeStart() < size_;
  }

  std::uint32_t CodeStart() const {
    return contents().functions * sizeof(Word) + contents().function_count * sizeof(Function);
  }

  // Whether `reference` points at an object of the right kind that ends at or before word `end`. A
  // reference into the middle of an object is accepted if the words there form a valid object. That
  // is safe, because the bytes of a text are never treated as references, and every word of the
  // structures is checked.
  bool IsConstant(Word reference, std::uint32_t end) const {
    const std::uint32_t index = IndexOf(reference);
    if ((reference & (kInHeap | 1)) != 1 || index < kTextsIndex || index >= end) return false;
    const Word* object = image_.words() + index;
    const Kind kind = KindOf(reference);
    if (index < contents().structures) {
      const bool is_text = kind == Kind::kString || kind == Kind::kSymbol;
      return (is_text || (kind == Kind::kBox && LengthOf(*object) == sizeof(Word))) &&
             WordsForBytes(LengthOf(*object)) <= contents().structures - index;
    }
    if (ShapeOf(*object).words > end - index) return false;
    if (!IsHeader(*object)) return kind == Kind::kPair && !IsHeader(object[1]);
    constexpr std::array kKinds{Kind::kTuple, Kind::kInt, Kind::kNode, Kind::kFunction};
    return kind == kKinds[static_cast<std::size_t>(LayoutOf(*object))];
  }

  // The height of `tree`, which must be a valid field. If it is neither nil nor a node, the result
  // is larger than any valid height.
  std::uint32_t HeightOf(Word tree) const {
    if (KindOf(tree) == Kind::kNode) return LengthOf(image_.words()[IndexOf(tree)]);
    return tree == kNilWord ? 0 : kMaxObjectLength;
  }

  // `object` has a header, and its fields are valid.
  bool ObjectIsValid(const Word* object) const {
    const std::uint32_t length = LengthOf(*object);
    if (LayoutOf(*object) == Layout::kFields) return length >= 3 && length <= kMaxTupleFields;
    if (LayoutOf(*object) == Layout::kNode) {
      const std::uint32_t left = HeightOf(object[kNodeLeft]);
      const std::uint32_t right = HeightOf(object[kNodeRight]);
      // Inserting keys can make a tree slightly higher than `avl-make-node` allows.
      return length == 1 + std::max(left, right) && left - right + 1 <= 2 &&
             length <= 2 * tree::kMaxHeight;
    }
    return LayoutOf(*object) == Layout::kClosure && length > 0 && KindOf(object[1]) == Kind::kInt &&
           object[1] >> 1 < contents().function_count &&
           image_.functions()[object[1] >> 1].captures() == length - 1;
  }

  bool StructuresAreValid() const {
    for (std::uint32_t index = contents().structures; index < contents().functions;) {
      const Word* object = image_.words() + index;
      const Shape shape = ShapeOf(*object);
      if (shape.words > contents().functions - index) return false;
      for (std::uint32_t i = shape.first_field; i < shape.words; ++i) {
        const bool is_immediate =
            KindOf(object[i]) == Kind::kInt || object[i] == kNilWord || object[i] == kTrueWord;
        if (!is_immediate && !IsConstant(object[i], index)) return false;
      }
      if (IsHeader(*object) && !ObjectIsValid(object)) return false;
      index += shape.words;
    }
    return true;
  }

  bool FunctionsAreValid() {
    const Function* functions = image_.functions();
    if (functions[0].entry() != CodeStart() || functions[0].parameters != 0) return false;
    for (current_ = 0; current_ < contents().function_count; ++current_) {
      const bool is_last = current_ + 1 == contents().function_count;
      end_ = is_last ? size_ : functions[current_ + 1].entry();
      if (end_ > size_ || !FunctionIsValid(functions[current_])) return false;
    }
    return true;
  }

  bool FunctionIsValid(const Function& function) {
    if (function.parameters < function.declared()) return false;
    depth_ = function.parameters;
    reachable_ = true;
    for (at_ = function.entry(); at_ < end_;) {
      if (pending_ > 0 && jumps_[pending_ - 1].low() == at_) {
        const std::uint32_t depth = jumps_[--pending_].high();
        if (reachable_ && depth != depth_) return false;
        depth_ = depth;
        reachable_ = true;
      }
      const std::uint8_t opcode = image_.bytes()[at_];
      if (!reachable_ || depth_ > function.frame || opcode >= kFormats.size()) return false;
      if (!InstructionIsValid(static_cast<Op>(opcode))) return false;
    }
    // A jump that is still pending points into the middle of an instruction, or past the end.
    return !reachable_ && pending_ == 0;
  }

  bool InstructionIsValid(Op op) {
    const Format format = FormatOf(op);
    ++at_;
    reachable_ = format.flow == Flow::kNext;
    // The top level has no caller to return to.
    if (current_ == 0 && (op == Op::kReturn || op == Op::kLoadReturn || op == Op::kTailCall ||
                          op == Op::kTailCallValue)) {
      return false;
    }
    popped_ = format.stack < 0 ? 1 : 0;
    builtin_ = nullptr;
    jump_target_ = 0;
    for (const Operand operand : format.operands) {
      const std::uint8_t* const bytes = image_.bytes() + at_;
      at_ += SizeOf(operand);
      if (at_ > end_ || !OperandIsValid(operand, ReadLittle(bytes, SizeOf(operand)))) return false;
    }
    // Parameters are never popped, so `Loop` finds them all in place.
    if (popped_ > depth_ - image_.functions()[current_].parameters) return false;
    depth_ += (format.stack > 0 ? 1 : 0) - popped_;
    return jump_target_ == 0 || RememberJump();
  }

  bool OperandIsValid(Operand operand, std::uint32_t number) {
    switch (operand) {
      case Operand::kNone:
      case Operand::kInt8:
      case Operand::kInt16:
      case Operand::kInt32:
      case Operand::kByte:
      case Operand::kTag:
        return true;
      case Operand::kSlot:
      case Operand::kWideSlot:
        return number < depth_;
      case Operand::kSymbol:
        if (KindOf(number) != Kind::kSymbol) return false;
        [[fallthrough]];
      case Operand::kConstant:
      case Operand::kFarConstant:
        return KindOf(number) != Kind::kBox && IsConstant(number, contents().functions);
      case Operand::kGlobal:
        return number < contents().global_count;
      case Operand::kJump:
      case Operand::kFarJump:
        jump_target_ = at_ + number;  // It is always the last operand.
        return true;
      case Operand::kDropped:
        popped_ = number;
        return true;
      case Operand::kCount:
      case Operand::kWideCount:
        popped_ = SlotsPopped(number);
        return builtin_ == nullptr || builtin_->Takes(number);
      case Operand::kWidth:
        popped_ = SlotsPopped(number);
        return number >= 3 && number <= kMaxTupleFields;
      case Operand::kCallee:
      case Operand::kFarCallee:
      case Operand::kCaptor: {
        if (number >= contents().function_count) return false;
        const Function& named = image_.functions()[number];
        popped_ = SlotsPopped(operand == Operand::kCaptor ? named.captures() : named.parameters);
        return true;
      }
      case Operand::kSelf:
        return number == current_;
      case Operand::kBuiltin:
        if (number >= builtins_.size() || builtins_[number].function == nullptr) return false;
        builtin_ = &builtins_[number];
        return true;
    }
    return false;
  }

  // Records a forward jump, to be checked when its target is reached. The pending jumps are sorted,
  // with the nearest target last.
  bool RememberJump() {
    std::size_t index = pending_;
    while (index > 0 && jumps_[index - 1].low() < jump_target_) --index;
    if (index > 0 && jumps_[index - 1].low() == jump_target_) {
      return jumps_[index - 1].high() == depth_;
    }
    out_of_scratch_ = pending_ == jumps_.size();
    if (out_of_scratch_) return false;
    for (std::size_t i = pending_++; i > index; --i) jumps_[i] = jumps_[i - 1];
    jumps_[index] = Value::Raw(jump_target_, depth_);
    return true;
  }

  Image image_;
  std::size_t size_;
  std::span<const Builtin> builtins_;
  std::span<Value> jumps_;  // The target and stack depth of each pending jump.
  std::size_t pending_ = 0;
  bool out_of_scratch_ = false;

  // The function being checked.
  std::uint32_t current_ = 0;
  std::uint32_t at_ = 0;
  std::uint32_t end_ = 0;
  std::uint32_t depth_ = 0;
  bool reachable_ = false;

  // The instruction being checked.
  std::uint32_t popped_ = 0;
  std::uint32_t jump_target_ = 0;
  const Builtin* builtin_ = nullptr;
};

}  // namespace

Refusal Verify(Bytes image, std::span<const Builtin> builtins, std::span<Value> scratch) {
  return Verifier(image, builtins, scratch).Run();
}

}  // namespace hh
