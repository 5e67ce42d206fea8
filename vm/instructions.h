// The instruction set. Dispatch, verifier, assembler, disassembler and seed all derive from the one
// table below.
//
// The machine has an accumulator (`acc`) and a stack of wide slots. A frame holds a function's
// parameters and then whatever it has pushed; instructions name slots from the frame's start. An
// instruction that takes several values finds the last in `acc` and pops the others. Jumps go
// forward only, so the only way to loop is to call.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "vm/bytes.h"

namespace hh {

// clang-format off
//  name, bytes
#define HH_OPERANDS(X)                                                           \
  X(None,        0)                                                              \
  X(Jump,        1) /* Bytes to skip after this instruction. */                  \
  X(FarJump,     3)                                                              \
  X(Int8,        1)                                                              \
  X(Int16,       2)                                                              \
  X(Int32,       4)                                                              \
  X(Byte,        1) /* A field index or a Kind. */                               \
  X(Slot,        1)                                                              \
  X(WideSlot,    2)                                                              \
  X(Constant,    2) /* A reference into the image. */                            \
  X(FarConstant, 3)                                                              \
  X(Symbol,      2) /* A constant that is a symbol. */                           \
  X(Global,      2)                                                              \
  X(Tag,         2) /* An exception tag. */                                      \
  X(Dropped,     1) /* Pops this many slots. */                                  \
  X(Count,       1) /* Takes this many values. */                                \
  X(WideCount,   2)                                                              \
  X(Width,       1) /* Takes this many values, from 3 to 15. */                  \
  X(Callee,      1) /* A function. Takes its parameters. */                      \
  X(FarCallee,   2)                                                              \
  X(Captor,      2) /* A function. Takes the values that it captures. */         \
  X(Self,        1) /* The function that holds this instruction. */              \
  X(Builtin,     1)

#define HH_ARITHMETIC(X, name, integer, sign)                                     \
  X(name,        None,    None, None, -1, Next, "acc = pop " sign " acc")         \
  X(name##Int,   integer, None, None,  0, Next, "acc = acc " sign " integer")

// A row's index plus 1 is a mask of the outcomes for which it jumps: 1 less, 2 equal, 4 greater.
// The interpreter relies on this, so do not reorder the rows.
#define HH_COMPARISONS(X, form, a, b, c, stack, left, right)                             \
  X(JumpIfLess##form,           a, b, c, stack, Next, "jump if " left " < " right)       \
  X(JumpIfEqual##form,          a, b, c, stack, Next, "jump if " left " = " right)       \
  X(JumpIfLessOrEqual##form,    a, b, c, stack, Next, "jump if " left " <= " right)      \
  X(JumpIfGreater##form,        a, b, c, stack, Next, "jump if " left " > " right)       \
  X(JumpIfNotEqual##form,       a, b, c, stack, Next, "jump if " left " != " right)      \
  X(JumpIfGreaterOrEqual##form, a, b, c, stack, Next, "jump if " left " >= " right)

// A row's position is its opcode, so add new rows only at the end. "Stack" is the change in stack
// depth, not counting the slots that the operands pop. A flow of "Stop" means that control never
// reaches the following instruction.
//  name             operands                  stack flow  meaning
#define HH_INSTRUCTIONS(X)                                                                          \
  X(Halt,            None,        None,  None,  0, Stop, "end the program")                         \
  X(Nil,             None,        None,  None,  0, Next, "acc = nil")                               \
  X(True,            None,        None,  None,  0, Next, "acc = t")                                 \
  X(Unset,           None,        None,  None,  0, Next, "acc = the mark of an unset variable")     \
  X(Int8,            Int8,        None,  None,  0, Next, "acc = integer")                           \
  X(Int16,           Int16,       None,  None,  0, Next, "acc = integer")                           \
  X(Int32,           Int32,       None,  None,  0, Next, "acc = integer")                           \
  X(Constant,        Constant,    None,  None,  0, Next, "acc = constant")                          \
  X(ConstantFar,     FarConstant, None,  None,  0, Next, "acc = constant")                          \
  X(Load,            Slot,        None,  None,  0, Next, "acc = slot")                              \
  X(LoadWide,        WideSlot,    None,  None,  0, Next, "acc = slot")                              \
  X(Store,           Slot,        None,  None,  0, Next, "slot = acc")                              \
  X(PopInto,         Slot,        None,  None, -1, Next, "slot = pop")                              \
  X(Push,            None,        None,  None, +1, Next, "push acc")                                \
  X(PushInt8,        Int8,        None,  None, +1, Next, "Push, Int8")                              \
  X(PushInt16,       Int16,       None,  None, +1, Next, "Push, Int16")                             \
  X(PushInt32,       Int32,       None,  None, +1, Next, "Push, Int32")                             \
  X(PushConstant,    Constant,    None,  None, +1, Next, "Push, Constant")                          \
  X(PushLoad,        Slot,        None,  None, +1, Next, "Push, Load")                              \
  X(LoadPush,        Slot,        None,  None, +1, Next, "Load, Push")                              \
  X(Drop,            Dropped,     None,  None,  0, Next, "pop slots")                               \
  X(Global,          Global,      None,  None,  0, Next, "acc = global, which must be set")         \
  X(SetGlobal,       Global,      None,  None,  0, Next, "global = acc")                            \
  X(CheckSet,        None,        None,  None,  0, Next, "fail if acc is the mark of Unset")        \
  HH_ARITHMETIC(X, Add,        Int8,  "+")                                                          \
  HH_ARITHMETIC(X, Multiply,   Int16, "*")                                                          \
  HH_ARITHMETIC(X, Remainder,  Int32, "%")                                                          \
  HH_ARITHMETIC(X, And,        Int16, "&")                                                          \
  HH_ARITHMETIC(X, Xor,        Int32, "^")                                                          \
  HH_ARITHMETIC(X, ShiftLeft,  Int8,  "<<")                                                         \
  HH_ARITHMETIC(X, ShiftRight, Int8,  ">>")                                                         \
  X(Subtract,        None,        None,  None, -1, Next, "acc = pop - acc")                         \
  X(Divide,          None,        None,  None, -1, Next, "acc = pop / acc")                         \
  X(Or,              None,        None,  None, -1, Next, "acc = pop | acc")                         \
  X(AddSlot,         Slot,        None,  None,  0, Next, "acc = acc + slot")                        \
  X(LoadAddInt,      Slot,        Int8,  None,  0, Next, "Load, AddInt")                            \
  X(PushLoadAddInt,  Slot,        Int8,  None, +1, Next, "Push, Load, AddInt")                      \
  X(Jump,            Jump,        None,  None,  0, Stop, "jump")                                    \
  X(JumpFar,         FarJump,     None,  None,  0, Stop, "jump")                                    \
  X(JumpIfTrue,      Jump,        None,  None,  0, Next, "jump unless acc is nil or 0")             \
  X(JumpIfFalse,     Jump,        None,  None,  0, Next, "jump if acc is nil or 0")                 \
  X(JumpIfNil,       Slot,        Jump,  None,  0, Next, "jump if slot is nil")                     \
  X(JumpUnlessNil,   Slot,        Jump,  None,  0, Next, "jump unless slot is nil")                 \
  X(JumpIfSame,      Jump,        None,  None, -1, Next, "jump if pop is eq? to acc")               \
  X(JumpUnlessSame,  Jump,        None,  None, -1, Next, "jump unless pop is eq? to acc")           \
  X(JumpIfKind,      Byte,        Jump,  None,  0, Next, "jump if acc is of this kind")             \
  X(JumpUnlessKind,  Byte,        Jump,  None,  0, Next, "jump unless acc is of this kind")         \
  HH_COMPARISONS(X, ,     Jump, None, None, -1, "pop",  "acc")                                      \
  HH_COMPARISONS(X, Slot, Slot, Jump, None,  0, "acc",  "slot")                                     \
  HH_COMPARISONS(X, Int,  Slot, Int8, Jump,  0, "slot", "integer")                                  \
  X(Car,             None,        None,  None,  0, Next, "acc = first field of the pair in acc")    \
  X(Cdr,             None,        None,  None,  0, Next, "acc = second field of the pair in acc")   \
  X(Field,           Byte,        None,  None,  0, Next, "acc = a field of the tuple in acc")       \
  X(Lookup,          Symbol,      None,  None,  0, Next, "acc = (dict-get acc symbol)")             \
  X(LoadCar,         Slot,        None,  None,  0, Next, "Load, Car")                               \
  X(LoadCdr,         Slot,        None,  None,  0, Next, "Load, Cdr")                               \
  X(LoadField,       Slot,        Byte,  None,  0, Next, "Load, Field")                             \
  X(LoadLookup,      Slot,        Symbol, None, 0, Next, "Load, Lookup")                            \
  X(PushLoadCar,     Slot,        None,  None, +1, Next, "Push, Load, Car")                         \
  X(PushLoadLookup,  Slot,        Symbol, None, +1, Next, "Push, Load, Lookup")                     \
  X(Cons,            None,        None,  None, -1, Next, "acc = a pair of pop and acc")             \
  X(Tuple,           Width,       None,  None,  0, Next, "acc = a tuple of the values")             \
  X(List,            WideCount,   None,  None,  0, Next, "acc = a list of the values")              \
  X(Closure,         Captor,      None,  None,  0, Next, "acc = the function with these captures")  \
  X(Update,          Symbol,      None,  None, -1, Next, "acc = (dict-set pop symbol acc)")         \
  X(Builtin,         Builtin,     Count, None,  0, Next, "acc = the builtin's result")              \
  X(Call,            Callee,      None,  None,  0, Next, "call a known function")                   \
  X(CallFar,         FarCallee,   None,  None,  0, Next, "call a known function")                   \
  X(CallValue,       WideSlot,    Count, None,  0, Next, "call the function in a slot")             \
  X(Apply,           None,        None,  None, -1, Next, "call pop with the items of acc")          \
  X(TailCall,        FarCallee,   None,  None,  0, Stop, "Call, replacing this frame")              \
  X(TailCallValue,   WideSlot,    Count, None,  0, Stop, "CallValue, replacing this frame")         \
  X(Loop,            Slot,        Self,  None,  0, Stop, "slot = acc, then restart this function")  \
  X(Return,          None,        None,  None,  0, Stop, "return acc")                              \
  X(LoadReturn,      Slot,        None,  None,  0, Stop, "Load, Return")                            \
  X(Catch,           Tag,         Jump,  None,  0, Next, "after a call: jump, unless it threw tag") \
  X(Throw,           Tag,         None,  None,  0, Stop, "unwind to the nearest Catch of tag")
// clang-format on

#define HH_ENUMERATOR(name, ...) k##name,
enum class Operand : std::uint8_t { HH_OPERANDS(HH_ENUMERATOR) };
enum class Op : std::uint8_t { HH_INSTRUCTIONS(HH_ENUMERATOR) };
#undef HH_ENUMERATOR

enum class Flow : std::uint8_t { kNext, kStop };

inline constexpr std::uint32_t kOutOfMemoryTag = 0;
inline constexpr std::uint32_t kStreamTag = 1;
inline constexpr std::size_t kMaxOperands = 3;

// The names are in separate tables from the formats, so that the linker leaves them out of
// firmware.
#define HH_SIZE(name, size) std::uint8_t{size},
#define HH_NAME(name, ...) std::string_view{#name},
inline constexpr auto kOperandSizes = std::array{HH_OPERANDS(HH_SIZE)};
inline constexpr std::array kOperandNames{HH_OPERANDS(HH_NAME)};
inline constexpr std::array kInstructionNames{HH_INSTRUCTIONS(HH_NAME)};
#undef HH_NAME
#undef HH_SIZE

constexpr std::size_t SizeOf(Operand operand) {
  return kOperandSizes[static_cast<std::size_t>(operand)];
}
constexpr std::string_view NameOf(Operand operand) {
  return kOperandNames[static_cast<std::size_t>(operand)];
}
constexpr std::string_view NameOf(Op op) { return kInstructionNames[static_cast<std::size_t>(op)]; }

struct Format {
  std::array<Operand, kMaxOperands> operands;
  std::int8_t stack;
  Flow flow;
};

// Packs an instruction's format into two bytes of flash: five bits each for the first two operands,
// and two bits each for the third operand, the stack change and the flow.
consteval std::uint16_t PackFormat(Operand a, Operand b, Operand c, int stack, Flow flow) {
  // Only `None` and `Jump` fit as a third operand. Any other is a compile error here.
  if (c > Operand::kJump) __builtin_unreachable();
  return static_cast<int>(a) | static_cast<int>(b) << 5 | static_cast<int>(c) << 10 |
         (stack + 1) << 12 | static_cast<int>(flow) << 14;
}

#define HH_FORMAT(name, a, b, c, stack, flow, meaning) \
  PackFormat(Operand::k##a, Operand::k##b, Operand::k##c, stack, Flow::k##flow),
// With a deduced type in place of `auto`, GCC 12 would put the table in RAM.
inline constexpr auto kFormats = std::array{HH_INSTRUCTIONS(HH_FORMAT)};
#undef HH_FORMAT

constexpr Format FormatOf(Op op) {
  const int bits = kFormats[static_cast<std::size_t>(op)];
  return {{static_cast<Operand>(bits & 31), static_cast<Operand>(bits >> 5 & 31),
           static_cast<Operand>(bits >> 10 & 3)},
          static_cast<std::int8_t>((bits >> 12 & 3) - 1),
          static_cast<Flow>(bits >> 14)};
}

constexpr std::size_t SizeOf(Op op) {
  std::size_t size = 1;
  for (const Operand operand : FormatOf(op).operands) size += SizeOf(operand);
  return size;
}

// How many slots an instruction pops in order to take `values` values. The last value is in `acc`.
constexpr std::uint32_t SlotsPopped(std::uint32_t values) { return values == 0 ? 0 : values - 1; }

}  // namespace hh
