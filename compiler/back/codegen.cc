#include "compiler/back/codegen.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "vm/milestone.h"

namespace hh::compiler {
namespace {

using Label = Assembler::Label;
using ExprSpan = std::span<Expr* const>;

constexpr Word kMaxNearConstant = 0xFFFF;

struct ArithmeticForms {
  Op popping;
  std::optional<Op> with_integer;
  std::optional<Op> with_slot;
  bool commutes;
};

constexpr std::array kArithmeticForms{
    ArithmeticForms{Op::kAdd, Op::kAddInt, Op::kAddSlot, true},
    ArithmeticForms{Op::kSubtract, {}, {}, false},
    ArithmeticForms{Op::kMultiply, Op::kMultiplyInt, {}, true},
    ArithmeticForms{Op::kDivide, {}, {}, false},
    ArithmeticForms{Op::kRemainder, Op::kRemainderInt, {}, false},
    ArithmeticForms{Op::kAnd, Op::kAndInt, {}, true},
    ArithmeticForms{Op::kOr, {}, {}, true},
    ArithmeticForms{Op::kXor, Op::kXorInt, {}, true},
    ArithmeticForms{Op::kShiftLeft, Op::kShiftLeftInt, {}, false},
    ArithmeticForms{Op::kShiftRight, Op::kShiftRightInt, {}, false},
};

struct ComparisonForms {
  Op popping;
  Op with_slot;
  Op with_integer;
  Op negated;
  Op mirrored;
};

#define HH_FORMS(name, negated, mirrored)                                                     \
  ComparisonForms {                                                                           \
    Op::kJumpIf##name, Op::kJumpIf##name##Slot, Op::kJumpIf##name##Int, Op::kJumpIf##negated, \
        Op::kJumpIf##mirrored                                                                 \
  }
constexpr std::array kComparisonForms{
    HH_FORMS(Less, GreaterOrEqual, Greater),
    HH_FORMS(LessOrEqual, Greater, GreaterOrEqual),
    HH_FORMS(Equal, NotEqual, Equal),
    HH_FORMS(NotEqual, Equal, NotEqual),
    HH_FORMS(GreaterOrEqual, Less, LessOrEqual),
    HH_FORMS(Greater, LessOrEqual, Less),
};
#undef HH_FORMS

template <typename Table>
const auto& FormsOf(const Table& table, Op op) {
  return *std::find_if(table.begin(), table.end(), [op](auto& row) { return row.popping == op; });
}

template <typename Integer>
bool IsLiteral(const Expr& expr) {
  return expr.kind == ExprKind::kInteger && std::in_range<Integer>(expr.number);
}

// Whether `number` can be the first operand of `op`.
bool Fits(std::int64_t number, Op op) {
  const std::int64_t half = std::int64_t{1} << (8 * SizeOf(FormatOf(op).operands[0]) - 1);
  return number >= -half && number < half;
}

std::uint32_t Bits(const Expr& expr) { return static_cast<std::uint32_t>(expr.number); }

bool Reads(const Expr& expr, const Variable* variable) {
  return expr.variable == variable ||
         std::any_of(expr.items.begin(), expr.items.end(),
                     [variable](const Expr* item) { return Reads(*item, variable); });
}

class Generator {
 public:
  Generator(const Lambda* self, ImageTables& tables)
      : self_(self), tables_(tables), code_(ParameterCount(self)) {
    if (self == nullptr) return;
    parameters_ = self->Inputs();
    for (std::uint32_t slot = 0; slot < parameters_.size(); ++slot)
      slots_[parameters_[slot]] = slot;
  }

  // Leaves the value in the accumulator and the stack as it was; or returns it, if `is_tail`.
  void Generate(const Expr& expr, bool is_tail) {
    if (!code_.reachable()) return;
    if (code_.frame() > kMaxNumbered) FailFrameTooLarge(expr.at);
    switch (expr.kind) {
      case ExprKind::kSequence:
        return Sequence(expr, is_tail);
      case ExprKind::kIf:
        return Choose(*expr.items[0], *expr.items[1], *expr.items[2], is_tail);
      case ExprKind::kNot:
      case ExprKind::kIsKind:
      case ExprKind::kSame:
      case ExprKind::kCompare:
        return Choose(expr, {ExprKind::kTrue, expr.at}, {ExprKind::kNil, expr.at}, is_tail);
      case ExprKind::kCall:
        return Call(expr, is_tail);
      case ExprKind::kCallValue:
        return CallValue(expr, is_tail);
      case ExprKind::kAnd:
      case ExprKind::kOr:
        ShortCircuit(expr, is_tail);
        break;
      case ExprKind::kCatch:
        Catch(expr, is_tail);
        break;
      default:
        Compute(expr);
    }
    if (is_tail) code_.Emit(expr.at, Op::kReturn);
  }

  Assembler Finish(Position at) {
    code_.Emit(at, Op::kHalt);  // Reachable only at the top level.
    if (code_.frame() > kMaxNumbered) FailFrameTooLarge(at);
    return std::move(code_);
  }

 private:
  static std::size_t ParameterCount(const Lambda* lambda) {
    return lambda == nullptr ? 0 : lambda->parameters.size() + lambda->captures.size();
  }

  [[noreturn]] static void FailFrameTooLarge(Position at) {
    throw CompileError(at, "more than " + std::to_string(kMaxNumbered) +
                               " variables and pending values in one function");
  }

  void Evaluate(const Expr& expr) { Generate(expr, false); }

  // Leaves the last value in the accumulator and the others on the stack.
  void EvaluateAll(ExprSpan exprs) {
    for (std::size_t i = 0; i < exprs.size(); ++i) {
      if (i > 0) code_.Emit(exprs[i]->at, Op::kPush);
      Evaluate(*exprs[i]);
    }
  }

  // The slot, if `expr` is a variable that a fused instruction can name.
  std::optional<std::uint32_t> SlotOf(const Expr& expr) const {
    if (expr.kind != ExprKind::kLocal) return std::nullopt;
    const std::uint32_t slot = slots_.at(expr.variable);
    return slot <= kMaxByte ? std::optional(slot) : std::nullopt;
  }

  void Compute(const Expr& expr) {
    const Position at = expr.at;
    const auto count = static_cast<std::uint32_t>(expr.items.size());
    if (expr.kind == ExprKind::kArithmetic) return Arithmetic(expr);
    if (expr.kind == ExprKind::kBuiltin && BySymbol(expr)) return;
    EvaluateAll(expr.items);
    switch (expr.kind) {
      case ExprKind::kInteger:
        return code_.Emit(at,
                          IsLiteral<std::int8_t>(expr)    ? Op::kInt8
                          : IsLiteral<std::int16_t>(expr) ? Op::kInt16
                                                          : Op::kInt32,
                          {Bits(expr)});
      case ExprKind::kTrue:
        return code_.Emit(at, Op::kTrue);
      case ExprKind::kUnset:
        return code_.Emit(at, Op::kUnset);
      case ExprKind::kDatum:
        return Constant(expr);
      case ExprKind::kLocal: {
        const std::uint32_t slot = slots_.at(expr.variable);
        return code_.Emit(at, slot <= kMaxByte ? Op::kLoad : Op::kLoadWide, {slot});
      }
      case ExprKind::kGlobal:
      case ExprKind::kSetGlobal:
        return code_.Emit(at, expr.kind == ExprKind::kGlobal ? Op::kGlobal : Op::kSetGlobal,
                          {tables_.globals.NumberOf(expr.global, at)});
      case ExprKind::kInstruction:
        return code_.Emit(at, expr.op, {Bits(expr)}, FormatOf(expr.op).stack == 0 ? count : 0);
      case ExprKind::kBuiltin:
        return code_.Emit(at, Op::kBuiltin, {Bits(expr), count}, count);
      case ExprKind::kClosure:
        if (count == 0) return Constant(expr);
        return code_.Emit(at, Op::kClosure, {tables_.functions.NumberOf(expr.lambda, at)}, count);
      case ExprKind::kThrow:
        return code_.Emit(at, Op::kThrow, {tables_.tags.NumberOf(expr.tag, at)});
      default:
        return code_.Emit(at, Op::kNil);
    }
  }

  void Constant(const Expr& expr) {
    const Word constant = tables_.constants.Relocate(expr.constant);
    code_.Emit(expr.at, constant <= kMaxNearConstant ? Op::kConstant : Op::kConstantFar,
               {constant});
  }

  // A dictionary that is used as a record has instructions of its own.
  bool BySymbol(const Expr& call) {
    const ExprSpan items = call.items;
    if (items.size() != 3 || KindOf(items[1]->constant) != Kind::kSymbol) return false;
    const Word symbol = tables_.constants.Relocate(items[1]->constant);
    const std::string_view name = tables_.target.builtins.at(call.number).name;
    const bool is_lookup = name == "default-avl-get" && items[2]->kind == ExprKind::kNil;
    if (symbol > kMaxNearConstant || (!is_lookup && name != "default-avl-put")) return false;
    EvaluateAll(is_lookup ? items.first(1) : ExprSpan(std::array{items[0], items[2]}));
    code_.Emit(call.at, is_lookup ? Op::kLookup : Op::kUpdate, {symbol});
    return true;
  }

  void Arithmetic(const Expr& expr) {
    const ArithmeticForms& forms = FormsOf(kArithmeticForms, expr.op);
    std::vector<Expr*> items = expr.items;
    // Reading a literal or a variable has no effect, so it may wait.
    if (forms.commutes && items[1]->kind != ExprKind::kInteger &&
        (items[0]->kind == ExprKind::kInteger || (forms.with_slot && SlotOf(*items[0])))) {
      std::swap(items[0], items[1]);
    }
    Evaluate(*items[0]);
    for (const Expr* operand : ExprSpan(items).subspan(1)) {
      const bool is_literal = operand->kind == ExprKind::kInteger;
      const std::optional<std::uint32_t> slot = SlotOf(*operand);
      if (is_literal && forms.with_integer && Fits(operand->number, *forms.with_integer)) {
        code_.Emit(expr.at, *forms.with_integer, {Bits(*operand)});
      } else if (is_literal && expr.op == Op::kSubtract &&
                 Fits(-std::int64_t{operand->number}, Op::kAddInt)) {
        code_.Emit(expr.at, Op::kAddInt, {0 - Bits(*operand)});
      } else if (slot && forms.with_slot) {
        code_.Emit(expr.at, *forms.with_slot, {*slot});
      } else {
        code_.Emit(expr.at, Op::kPush);
        Evaluate(*operand);
        code_.Emit(expr.at, forms.popping);
      }
    }
  }

  std::uint32_t PushValueOf(const Expr& expr) {
    Evaluate(expr);
    code_.Emit(expr.at, Op::kPush);
    return code_.depth() - 1;
  }

  void Drop(Position at, std::uint32_t slots) {
    for (; slots > 0; slots -= std::min(slots, kMaxByte)) {
      code_.Emit(at, Op::kDrop, {std::min(slots, kMaxByte)});
    }
  }

  void Sequence(const Expr& expr, bool is_tail) {
    std::uint32_t bound = 0;
    for (const Expr* item : ExprSpan(expr.items).first(expr.items.size() - 1)) {
      if (item->kind == ExprKind::kBind) {
        slots_[item->variable] = PushValueOf(*item->items[0]);
        ++bound;
      } else if (tables_.marks_panics || !IsPanicMark(*item)) {
        Evaluate(*item);
      }
    }
    Generate(*expr.items.back(), is_tail);
    Drop(expr.at, bound);
  }

  bool IsPanicMark(const Expr& expr) const {
    return expr.kind == ExprKind::kBuiltin &&
           tables_.target.builtins[expr.number].name == "$milestone" &&
           expr.items[0]->kind == ExprKind::kInteger &&
           static_cast<Milestone>(expr.items[0]->number) == Milestone::kPanicBegins;
  }

  void Choose(const Expr& condition, const Expr& yes, const Expr& no, bool is_tail) {
    const Label otherwise = code_.NewLabel();
    const Label end = code_.NewLabel();
    JumpIf(false, condition, otherwise);
    Generate(yes, is_tail);
    code_.Emit(yes.at, Op::kJump, {end});
    code_.Place(otherwise);
    Generate(no, is_tail);
    code_.Place(end);
  }

  void ShortCircuit(const Expr& expr, bool is_tail) {
    const Label end = code_.NewLabel();
    for (const Expr* item : ExprSpan(expr.items).first(expr.items.size() - 1)) {
      Evaluate(*item);
      code_.Emit(expr.at, expr.kind == ExprKind::kAnd ? Op::kJumpIfFalse : Op::kJumpIfTrue, {end});
    }
    Generate(*expr.items.back(), is_tail);
    code_.Place(end);
  }

  void Catch(const Expr& expr, bool is_tail) {
    const Label end = code_.NewLabel();
    Evaluate(*expr.items[0]);
    code_.Emit(expr.at, Op::kCatch, {tables_.tags.NumberOf(expr.tag, expr.at), end});
    Generate(*expr.items[1], is_tail);
    code_.Place(end);
  }

  // Jumps to `target` if the truth of `expr` is `wanted`, without making its value.
  void JumpIf(bool wanted, const Expr& expr, Label target) {
    switch (expr.kind) {
      case ExprKind::kNot:
        return JumpIf(!wanted, *expr.items[0], target);
      case ExprKind::kAnd:
      case ExprKind::kOr: {
        const bool decides = expr.kind == ExprKind::kOr;
        const Label past = code_.NewLabel();
        for (const Expr* item : ExprSpan(expr.items).first(expr.items.size() - 1)) {
          JumpIf(decides, *item, decides == wanted ? target : past);
        }
        JumpIf(wanted, *expr.items.back(), target);
        return code_.Place(past);
      }
      case ExprKind::kCompare:
        return JumpOnComparison(wanted ? expr.op : FormsOf(kComparisonForms, expr.op).negated, expr,
                                target);
      case ExprKind::kIsKind:
        Evaluate(*expr.items[0]);
        return code_.Emit(expr.at, wanted ? Op::kJumpIfKind : Op::kJumpUnlessKind,
                          {Bits(expr), target});
      case ExprKind::kSame:
        if (const auto slot = SlotOf(*expr.items[0]);
            slot && expr.items[1]->kind == ExprKind::kNil) {
          return code_.Emit(expr.at, wanted ? Op::kJumpIfNil : Op::kJumpUnlessNil, {*slot, target});
        }
        EvaluateAll(expr.items);
        return code_.Emit(expr.at, wanted ? Op::kJumpIfSame : Op::kJumpUnlessSame, {target});
      default:
        Evaluate(expr);
        return code_.Emit(expr.at, wanted ? Op::kJumpIfTrue : Op::kJumpIfFalse, {target});
    }
  }

  void JumpOnComparison(Op op, const Expr& expr, Label target) {
    const ComparisonForms& forms = FormsOf(kComparisonForms, op);
    const Expr& left = *expr.items[0];
    const Expr& right = *expr.items[1];
    if (SlotOf(left) && IsLiteral<std::int8_t>(right)) {
      code_.Emit(expr.at, forms.with_integer, {*SlotOf(left), Bits(right), target});
    } else if (SlotOf(right)) {
      Evaluate(left);
      code_.Emit(expr.at, forms.with_slot, {*SlotOf(right), target});
    } else if (SlotOf(left)) {
      Evaluate(right);
      code_.Emit(expr.at, FormsOf(kComparisonForms, forms.mirrored).with_slot,
                 {*SlotOf(left), target});
    } else {
      EvaluateAll(expr.items);
      code_.Emit(expr.at, forms.popping, {target});
    }
  }

  void Call(const Expr& expr, bool is_tail) {
    const std::uint32_t callee = tables_.functions.NumberOf(expr.lambda, expr.at);
    if (is_tail && expr.lambda == self_ && callee <= kMaxByte && Loop(expr)) return;
    EvaluateAll(expr.items);
    const Op call = callee <= kMaxByte ? Op::kCall : Op::kCallFar;
    code_.Emit(expr.at, is_tail && !expr.lambda->is_outlined ? Op::kTailCall : call, {callee},
               expr.items.size());
    if (is_tail) code_.Emit(expr.at, Op::kReturn);
  }

  // A tail call of the function itself touches only the parameters that change, and stores each at
  // once unless a later argument still reads it.
  bool Loop(const Expr& call) {
    const ExprSpan arguments = call.items;
    std::vector<std::uint32_t> changed;
    for (std::uint32_t slot = 0; slot < arguments.size(); ++slot) {
      if (arguments[slot]->variable != parameters_[slot]) changed.push_back(slot);
    }
    if (changed.empty() || changed.back() > kMaxByte) return false;

    std::vector<std::uint32_t> postponed;
    for (const std::uint32_t slot : std::span(changed).first(changed.size() - 1)) {
      Evaluate(*arguments[slot]);
      if (std::any_of(arguments.begin() + slot + 1, arguments.end(),
                      [&](const Expr* later) { return Reads(*later, parameters_[slot]); })) {
        code_.Emit(call.at, Op::kPush);
        postponed.push_back(slot);
      } else {
        code_.Emit(call.at, Op::kStore, {slot});
      }
    }
    Evaluate(*arguments[changed.back()]);
    for (; !postponed.empty(); postponed.pop_back()) {
      code_.Emit(call.at, Op::kPopInto, {postponed.back()});
    }
    code_.Emit(call.at, Op::kLoop, {changed.back(), tables_.functions.NumberOf(self_, call.at)});
    return true;
  }

  void CallValue(const Expr& expr, bool is_tail) {
    const std::optional<std::uint32_t> variable = SlotOf(*expr.items[0]);
    const std::uint32_t slot = variable ? *variable : PushValueOf(*expr.items[0]);
    const auto count = static_cast<std::uint32_t>(expr.items.size() - 1);
    EvaluateAll(ExprSpan(expr.items).subspan(1));
    code_.Emit(expr.at, is_tail ? Op::kTailCallValue : Op::kCallValue, {slot, count}, count);
    Drop(expr.at, variable ? 0 : 1);
  }

  const Lambda* self_;  // Null at the top level.
  ImageTables& tables_;
  Assembler code_;
  std::vector<Variable*> parameters_;
  std::unordered_map<const Variable*, std::uint32_t> slots_;
};

}  // namespace

Assembler GenerateTopLevel(std::span<Lambda* const> statements, ImageTables& tables) {
  Generator generator(nullptr, tables);
  for (const Lambda* statement : statements) {
    if (statement->body->kind != ExprKind::kNil) generator.Generate(*statement->body, false);
  }
  return generator.Finish({});
}

Assembler GenerateFunction(const Lambda& lambda, ImageTables& tables) {
  Generator generator(&lambda, tables);
  generator.Generate(*lambda.body, true);
  return generator.Finish(lambda.at);
}

}  // namespace hh::compiler
