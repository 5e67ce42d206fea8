// The VM's registers while the dispatch loop runs, and the steps that several instructions share.
// Everything here is inlined, so that the values stay in processor registers. Each call of outside
// code is wrapped in `Save` and `Restore`. If a value had to survive such a call, the compiler
// would keep it in memory throughout the loop.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vm/machine.h"

namespace hh {

class Machine::Registers {
 public:
  [[gnu::always_inline]] explicit Registers(Machine& machine) : machine_(machine) { Restore(); }

  [[gnu::always_inline]] void Save() {
    machine_.pc_ = pc;
    machine_.fp_ = fp;
    context().sp = sp;
    context().returns = returns_;
    context().result = acc;
  }

  [[gnu::always_inline]] void Restore() {
    pc = machine_.pc_;
    fp = machine_.fp_;
    sp = context().sp;
    returns_ = context().returns;
    acc = context().result;
  }

  // Restores the registers after a call that ended with `outcome`, and records that. Returns
  // whether the call succeeded.
  [[gnu::always_inline]] bool Restore(Error outcome) {
    Restore();
    machine_.error_ = outcome;
    return outcome == Error::kNone;
  }

  // Pushes the accumulator, which holds the last of `count` values, so that all of them are on the
  // stack. Returns a pointer to the first.
  [[gnu::always_inline]] Value* PushLastValue(std::uint32_t count) {
    *sp = acc;
    sp += count != 0 ? 1 : 0;
    return sp - count;
  }

  // Calls `make`, which has a builtin's signature, on `count` values. Pops them, and leaves the
  // result in the accumulator. Returns whether the call succeeded.
  [[gnu::always_inline]] bool Replace(std::uint32_t count, auto make) {
    Value* const first = PushLastValue(count);
    Save();
    const bool succeeded = Restore(make(context(), first));
    if (!succeeded) [[unlikely]]
      machine_.operands_ = sp - first;
    sp = first;
    return succeeded;
  }

  // Whether `other` and the accumulator are `eq?`. They must both be strings, or both closures.
  [[gnu::always_inline]] bool HasSameContent(Value other) {
    Save();
    const bool is_same = HaveSameContent(context(), other, acc);
    Restore();
    return is_same;
  }

  // Sets up the parameters for `CallValue` or `TailCallValue`. Returns the function to call, or
  // null after an error.
  [[gnu::always_inline]] const Function* PrepareValueCall() {
    const Value closure = fp[Read16(pc + 1)];
    const std::uint32_t count = pc[3];
    Value* const arguments = PushLastValue(count);
    const Function* const callee = FunctionOf(closure);
    if (callee == nullptr || (callee->parameters == count && callee->arity() == count)) {
      return callee;
    }
    Save();
    return Restore(machine_.ArrangeArguments(arguments, closure, *callee)) ? callee : nullptr;
  }

  [[gnu::always_inline]] const Function* PrepareApply() {
    const Value closure = *--sp;
    const Function* const callee = FunctionOf(closure);
    if (callee == nullptr) return nullptr;
    Save();
    return Restore(machine_.SpreadArguments(acc, closure, *callee)) ? callee : nullptr;
  }

  // Calls `callee`, whose parameters are on top of the stack. `size` is the length of the calling
  // instruction. Returns false on stack overflow.
  [[gnu::always_inline]] bool Enter(const Function& callee, std::size_t size) {
    Value* const frame = sp - callee.parameters;
    if (!HasRoom(frame, callee)) return false;
    const std::uint8_t* const image = machine_.image_.bytes();
    *--returns_ = Value::Raw(Distance(image, pc + size), Distance(context().globals, fp));
    fp = frame;
    pc = image + callee.entry();
    return true;
  }

  // Makes a tail call: like `Enter`, but `callee` reuses the running function's frame.
  [[gnu::always_inline]] bool EnterTailCall(const Function& callee) {
    if (!HasRoom(fp, callee)) return false;
    const Value* const end = sp;
    const Value* from = sp - callee.parameters;
    for (sp = fp; from != end;) *sp++ = *from++;
    pc = machine_.image_.bytes() + callee.entry();
    return true;
  }

  [[gnu::always_inline]] void Leave() {
    const Value record = *returns_++;
    sp = fp;
    fp = reinterpret_cast<Value*>(reinterpret_cast<char*>(context().globals) + record.high());
    pc = machine_.image_.bytes() + record.low();
  }

  const std::uint8_t* pc = nullptr;
  Value* sp = nullptr;
  Value* fp = nullptr;
  Value acc = Value::Nil();

 private:
  // The distance between two addresses, in bytes.
  [[gnu::always_inline]] static std::uint32_t Distance(const void* from, const void* to) {
    return static_cast<const char*>(to) - static_cast<const char*>(from);
  }

  [[gnu::always_inline]] Context& context() const { return machine_.context_; }

  // Whether the stack has room for the frame of `callee` and for one more return record.
  [[gnu::always_inline]] bool HasRoom(const Value* frame, const Function& callee) const {
    return Distance(frame, returns_) > (callee.frame + kSpareSlots) * sizeof(Value);
  }

  [[gnu::always_inline]] const Function* FunctionOf(Value closure) {
    if (closure.Is(Kind::kFunction)) [[likely]] {
      return &machine_.functions_[context().heap.Object(closure)[1] >> 1];
    }
    machine_.error_ = Error::kNotAFunction;
    acc = closure;
    return nullptr;
  }

  Machine& machine_;
  Value* returns_ = nullptr;
};

}  // namespace hh
