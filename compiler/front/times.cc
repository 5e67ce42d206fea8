// The library marks each time that it takes with `$duration`, `$instant` or `$scenario`. From there
// the pass works backwards: through operands, variables, arguments and the results of functions.
//
// A reading of the clock wraps by design, and so may any sum or difference with one. Those are
// instants, and only their constant products and what is added to `(clock)` itself are checked.
#include "compiler/front/times.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "compiler/ir/walk.h"
#include "vm/arithmetic.h"

namespace hh::compiler {
namespace {

// In expressions. They keep the pass linear.
constexpr int kLargestConstant = 100;
constexpr std::size_t kLargestRepeated = 16;
constexpr int kMaxRepeated = 4;
constexpr std::size_t kLargestCopiedFunction = 100;

enum class Role : std::uint8_t {
  kDuration,
  kDividend,  // Of a duration. It may be a random number, so only what is written here is checked.
  kInstant,
  kDurations,  // The list of a rest parameter.
  kScenario,
};

bool Is(const Expr& expr, Op op) { return expr.kind == ExprKind::kArithmetic && expr.op == op; }

// `(- x)` is compiled as a product.
bool IsNegation(const Expr& expr) {
  return Is(expr, Op::kMultiply) && expr.items.size() == 2 &&
         expr.items[1]->kind == ExprKind::kInteger && expr.items[1]->number == -1;
}

bool IsProduct(const Expr& expr) {
  return (Is(expr, Op::kMultiply) && !IsNegation(expr)) || Is(expr, Op::kShiftLeft);
}

bool IsPlainArithmetic(const Expr* expr) {
  return expr->kind == ExprKind::kInteger || expr->kind == ExprKind::kLocal ||
         (expr->kind == ExprKind::kArithmetic &&
          std::all_of(expr->items.begin(), expr->items.end(), IsPlainArithmetic));
}

// A constant as the VM computes it, and as it would be if nothing wrapped.
struct Number {
  std::uint32_t bits;
  double exact;
};

std::optional<Number> Combine(Op op, Number a, Number b) {
  const auto number = [](arithmetic::Result result, double exact) {
    return result.error == Error::kNone ? std::optional(Number{result.bits, exact}) : std::nullopt;
  };
  switch (op) {
    case Op::kAdd:
      return number(arithmetic::Add(a.bits, b.bits), a.exact + b.exact);
    case Op::kSubtract:
      return number(arithmetic::Subtract(a.bits, b.bits), a.exact - b.exact);
    case Op::kMultiply:
      return number(arithmetic::Multiply(a.bits, b.bits), a.exact * b.exact);
    case Op::kDivide:
      return number(arithmetic::Divide(a.bits, b.bits), std::trunc(a.exact / b.exact));
    case Op::kShiftLeft:
      return number(arithmetic::ShiftLeft(a.bits, b.bits), a.exact * std::exp2(b.exact));
    default:
      return std::nullopt;
  }
}

class TimeChecker {
 public:
  TimeChecker(Program& program, const Target& target) : program_(program), target_(target) {
    for (const TopLevel& top_level : program.top_levels) {
      if (top_level.role != TopLevel::Role::kFunction) continue;
      top_level_functions_.insert(top_level.lambda);
      if (top_level.origin != Origin::kProgram) library_[top_level.lambda->name] = top_level.lambda;
    }
  }

  void Run() {
    if (!library_.contains("$duration")) return;
    for (Lambda& lambda : program_.lambdas) Index(lambda);
    for (const Lambda& lambda : program_.lambdas) NoteGuarded(*lambda.body, false);
    const std::map<std::string_view, Role> markers{{"$duration", Role::kDuration},
                                                   {"$instant", Role::kInstant},
                                                   {"$scenario", Role::kScenario}};
    for (const auto& [name, role] : markers)
      FollowParameter(library_.at(name)->parameters[0], role);
    for (; !pending_.empty(); pending_.pop_front()) {
      repeats_left_ = kMaxRepeated;
      Visit(*pending_.front().expr, pending_.front().role, *pending_.front().flow);
    }
    AllowLateness();
    for (Lambda& lambda : program_.lambdas) {
      Rewrite(lambda.body, [&](Expr* expr) {
        const bool is_marker = expr->kind == ExprKind::kCall && !IsInProgram(expr->lambda->at) &&
                               markers.contains(expr->lambda->name);
        return is_marker ? expr->items[0] : expr;
      });
    }
  }

 private:
  // A value on its way to being a time.
  struct Flow {
    bool is_difference = false;  // It may be far below zero merely because the program is late.
    std::vector<Flow*> into;
    Expr* argument = nullptr;  // If it is a duration that is handed to the library.
  };
  struct Task {
    Expr* expr;
    Role role;
    Flow* flow;
  };
  struct Parameter {
    const Lambda* lambda;
    std::size_t index;
  };
  struct TimeParameter {
    std::size_t index;
    Role role;
    Flow* flow;
  };

  void Index(Lambda& lambda) {
    for (std::size_t i = 0; i < lambda.parameters.size(); ++i)
      parameters_[lambda.parameters[i]] = {&lambda, i};
    ForEach(*lambda.body, [&](Expr& expr) {
      if (expr.kind == ExprKind::kBind) bindings_[expr.variable] = expr.items[0];
      if (expr.kind == ExprKind::kSetGlobal) sets_[expr.global].push_back(expr.items[0]);
      if (expr.kind == ExprKind::kCall) AddCall(expr);
      if (expr.kind == ExprKind::kBuiltin && IsInProgram(expr.at) && TakesTimes(expr.number)) {
        for (Expr* item : expr.items) pending_.push_back({item, Role::kDuration, &untracked_});
      }
    });
  }

  bool TakesTimes(std::size_t builtin) const {
    const std::string& name = target_.builtins.at(builtin).name;
    return name == "unix-usleep" || name == "unix-select";
  }

  void AddCall(Expr& call) {
    calls_[call.lambda].push_back(&call);
    if (const auto found = time_parameters_.find(call.lambda); found != time_parameters_.end()) {
      for (const TimeParameter& parameter : found->second) AddArgument(call, parameter);
    }
  }

  void AddArgument(const Expr& call, const TimeParameter& parameter) {
    Expr& argument = *call.items[parameter.index];
    if (IsInProgram(call.lambda->at)) {
      pending_.push_back({&argument, parameter.role, parameter.flow});
    } else {
      FollowLibraryArgument(argument, parameter.role);
    }
  }

  void FollowLibraryArgument(Expr& argument, Role role) {
    Flow& flow = flows_.emplace_back();
    if (role == Role::kDuration) flow.argument = &argument;
    pending_.push_back({&argument, role, &flow});
  }

  // Returns the flow of `source`, and whether it is new.
  std::pair<Flow*, bool> FlowOf(const void* source, Role role) {
    const auto [entry, is_new] = flow_by_source_.emplace(std::pair(source, role), nullptr);
    if (is_new) entry->second = &flows_.emplace_back();
    return {entry->second, is_new};
  }

  Flow& FollowParameter(const Variable* variable, Role role) {
    const auto [flow, is_new] = FlowOf(variable, role);
    if (!is_new) return *flow;
    const auto [lambda, index] = parameters_.at(variable);
    const TimeParameter& parameter =
        time_parameters_[lambda].emplace_back(TimeParameter{index, role, flow});
    for (const Expr* call : calls_[lambda]) {
      if (call->lambda == lambda) AddArgument(*call, parameter);
    }
    return *flow;
  }

  Flow& FollowValue(Expr& value, Role role) {
    const auto [flow, is_new] = FlowOf(&value, role);
    if (is_new) pending_.push_back({&value, role, flow});
    return *flow;
  }

  // What a variable, or a global that is set once, stands for.
  Expr* ValueOf(const Expr& expr) const {
    if (expr.kind == ExprKind::kLocal) {
      const auto found = bindings_.find(expr.variable);
      return found == bindings_.end() ? nullptr : found->second;
    }
    const auto found = expr.kind == ExprKind::kGlobal ? sets_.find(expr.global) : sets_.end();
    return found != sets_.end() && found->second.size() == 1 ? found->second[0] : nullptr;
  }

  std::optional<Number> ConstantValue(const Expr& expr, int& budget) const {
    if (--budget < 0) return std::nullopt;
    if (expr.kind == ExprKind::kInteger)
      return Number{static_cast<std::uint32_t>(expr.number), static_cast<double>(expr.number)};
    if (const Expr* value = ValueOf(expr)) return ConstantValue(*value, budget);
    if (expr.kind != ExprKind::kArithmetic) return std::nullopt;
    std::optional<Number> result = ConstantValue(*expr.items[0], budget);
    for (std::size_t i = 1; result && i < expr.items.size(); ++i) {
      const std::optional<Number> operand = ConstantValue(*expr.items[i], budget);
      result = operand ? Combine(expr.op, *result, *operand) : std::nullopt;
    }
    return result;
  }

  std::optional<Number> ConstantValue(const Expr& expr) const {
    int budget = kLargestConstant;
    return ConstantValue(expr, budget);
  }

  // A program may compare its settings to choose between `sleep` and `sleep-seconds`.
  void NoteGuarded(const Expr& expr, bool is_guarded) {
    if (is_guarded) guarded_.insert(&expr);
    const bool guards = expr.kind == ExprKind::kIf && expr.items[0]->kind == ExprKind::kCompare &&
                        ConstantValue(*expr.items[0]->items[0]) &&
                        ConstantValue(*expr.items[0]->items[1]);
    for (const Expr* item : expr.items) NoteGuarded(*item, is_guarded || guards);
  }

  bool Calls(const Expr& expr, std::string_view name) const {
    return expr.kind == ExprKind::kCall && expr.lambda == library_.at(name);
  }

  // Whether a term of a sum is, or subtracts, what may be a reading of the clock.
  bool MayHoldClock(const Expr& expr, int& budget) const {
    if (--budget < 0) return false;
    if (const Expr* value = ValueOf(expr)) return MayHoldClock(*value, budget);
    if (IsNegation(expr)) return !ConstantValue(expr, budget);
    if (!Is(expr, Op::kAdd) && !Is(expr, Op::kSubtract)) return Calls(expr, "clock");
    for (std::size_t i = 0; i < expr.items.size(); ++i) {
      const bool is_subtracted = i > 0 && expr.op == Op::kSubtract;
      if (is_subtracted ? !ConstantValue(*expr.items[i], budget)
                        : MayHoldClock(*expr.items[i], budget))
        return true;
    }
    return false;
  }

  void Visit(Expr& expr, Role role, Flow& flow) {
    // `max` binds its operands, and must not hide one that has wrapped by choosing the other.
    if (bound_inside_.contains(expr.variable)) return VisitVariable(expr, role, flow);
    if (role <= Role::kInstant && CheckConstant(expr, role)) return;
    const std::vector<Expr*> items = expr.items;
    switch (expr.kind) {
      case ExprKind::kSequence:
        for (const Expr* item : items) {
          if (item->kind == ExprKind::kBind) bound_inside_.insert(item->variable);
        }
        [[fallthrough]];
      case ExprKind::kIf:
      case ExprKind::kAnd:
      case ExprKind::kOr:
        for (std::size_t i = 0; i < items.size(); ++i) {
          if (expr.kind == ExprKind::kOr || IsTailChild(expr, i)) Visit(*items[i], role, flow);
        }
        return;
      case ExprKind::kLocal:
        return VisitVariable(expr, role, flow);
      case ExprKind::kGlobal:
        return VisitGlobal(expr, role, flow);
      case ExprKind::kArithmetic:
        if (role == Role::kInstant) return VisitInstant(expr);
        if (role < Role::kInstant) VisitDuration(expr, role, flow);
        return;
      case ExprKind::kInstruction:
        return VisitStructure(expr, role, flow);
      case ExprKind::kCall:
        return VisitCall(expr, role, flow);
      default:
        return;
    }
  }

  // Returns whether it is a constant, and so needs no more checks. A sum of instants may wrap.
  bool CheckConstant(Expr& expr, Role role) {
    const std::optional<Number> number = ConstantValue(expr);
    if (!number) return false;
    if (number->exact == arithmetic::Signed(number->bits)) return true;
    if (!IsInProgram(expr.at) || (role == Role::kInstant && !IsProduct(expr))) return false;
    if (guarded_.contains(&expr)) {
      expr = *CallLibrary("$overflowed", expr.at, {});
      return true;
    }
    throw CompileError(expr.at, "this time overflows 32 bits, and would be taken as " +
                                    std::to_string(arithmetic::Signed(number->bits)) +
                                    "; in microseconds the most is 35 minutes, and "
                                    "sleep-seconds waits longer");
  }

  void VisitVariable(Expr& expr, Role role, Flow& flow) {
    const bool is_inside = bound_inside_.contains(expr.variable);
    if (role == Role::kDividend && !is_inside) return;
    Expr* value = ValueOf(expr);
    if (value == nullptr) {
      if (parameters_.contains(expr.variable))
        FollowParameter(expr.variable, role).into.push_back(&flow);
    } else if (role == Role::kDuration && !is_inside && IsInProgram(value->at) &&
               IsProduct(*value) && CountNodes(*value, kLargestRepeated) <= kLargestRepeated &&
               IsPlainArithmetic(value) && repeats_left_-- > 0) {
      // It is computed again here, since the program may take this way only when the time is short.
      Renaming none;
      expr = *Copy(*value, nullptr, none);
      Visit(expr, role, flow);
    } else {
      FollowValue(*value, role).into.push_back(&flow);
    }
  }

  void VisitGlobal(const Expr& expr, Role role, Flow& flow) {
    if (role == Role::kDividend || !IsInProgram(expr.at)) return;
    const auto [own, is_new] = FlowOf(expr.global, role);
    own->into.push_back(&flow);
    if (!is_new) return;
    for (Expr* value : sets_[expr.global]) pending_.push_back({value, role, own});
  }

  void VisitDuration(Expr& expr, Role role, Flow& flow) {
    const std::vector<Expr*> items = expr.items;
    if (int budget = kLargestConstant; MayHoldClock(expr, budget)) {
      flow.is_difference = flow.is_difference || !IsProduct(*items[0]) || ConstantValue(*items[0]);
      return VisitInstant(expr);
    }
    if (expr.op == Op::kDivide) {
      if (int budget = kLargestConstant; MayHoldClock(*items[0], budget)) flow.is_difference = true;
      for (Expr* item : items) Visit(*item, Role::kDividend, flow);
    } else if (expr.op == Op::kShiftLeft) {
      Visit(*items[0], role, flow);
      UseCheckedFunction(expr, "$time<<");
    } else if (expr.op == Op::kMultiply || expr.op == Op::kAdd || expr.op == Op::kSubtract) {
      for (Expr* item : items) Visit(*item, role, flow);
      if (expr.op == Op::kMultiply) UseCheckedFunction(expr, "$time*");
      if (Is(expr, Op::kAdd) && !AddsSmallConstant(expr)) UseCheckedFunction(expr, "$time+");
    }
  }

  // If such a sum wraps, it is far below zero, which the library refuses anyway.
  static bool AddsSmallConstant(const Expr& sum) {
    return sum.items.size() == 2 && std::any_of(sum.items.begin(), sum.items.end(), [](Expr* it) {
             return it->kind == ExprKind::kInteger && FitsInField(it->number);
           });
  }

  void VisitInstant(Expr& expr) {
    if (expr.op != Op::kAdd && expr.op != Op::kSubtract) return;
    const auto is_clock = [&](const Expr* item) { return Calls(*item, "clock"); };
    const bool is_from_now =
        expr.op == Op::kAdd && std::any_of(expr.items.begin(), expr.items.end(), is_clock);
    for (Expr* item : expr.items)
      Visit(*item, is_from_now ? Role::kDuration : Role::kInstant, untracked_);
  }

  void VisitStructure(Expr& expr, Role role, Flow& flow) {
    if (role == Role::kDuration && expr.op == Op::kCar && !IsInProgram(expr.at)) {
      Visit(*expr.items[0], Role::kDurations, flow);
    } else if (role == Role::kDurations && expr.op == Op::kList) {
      for (Expr* item : expr.items) FollowLibraryArgument(*item, Role::kDuration);
    } else if (role == Role::kScenario && (expr.op == Op::kList || expr.op == Op::kCons)) {
      // A step starts with its time, or with a word that takes one.
      static const std::set<std::string_view> kWords{"end", "pause", "repeat", "until"};
      const Word head = expr.items[0]->constant;
      const bool has_word = expr.items.size() > 1 && KindOf(head) == Kind::kSymbol &&
                            kWords.contains(program_.constants.Text(head));
      Visit(*expr.items[has_word ? 1 : 0], Role::kDuration, untracked_);
      for (Expr* item : expr.items) Visit(*item, role, flow);
    }
  }

  void VisitCall(Expr& call, Role role, Flow& flow) {
    if (IsInProgram(call.lambda->at)) {
      if (role == Role::kScenario) FollowValue(*call.lambda->body, role);
      if (role != Role::kDuration && role != Role::kInstant) return;
      Lambda* clone = Clone(*call.lambda, role);
      if (clone == nullptr) return;
      FollowValue(*clone->body, role).into.push_back(&flow);
      if (std::exchange(call.lambda, clone) != clone) AddCall(call);
    } else if (role == Role::kScenario && (Calls(call, "list") || Calls(call, "append"))) {
      for (Expr* item : call.items) Visit(*item, role, flow);
    } else if (role <= Role::kInstant && (Calls(call, "max") || Calls(call, "min"))) {
      Visit(*call.items[0], role, flow);
      if (call.items[1]->op != Op::kList) return;
      for (Expr* item : call.items[1]->items) Visit(*item, role, flow);
    }
  }

  // A copy of a small function to check, since its other callers may rely on wrapping.
  Lambda* Clone(Lambda& called, Role role) {
    const auto known = originals_.find(&called);
    Lambda& lambda = known == originals_.end() ? called : *known->second;
    const auto [entry, is_new] = clones_.emplace(std::pair(&lambda, role), nullptr);
    if (!is_new || !IsWorthCopying(lambda, role)) return entry->second;
    Lambda* clone = entry->second = program_.NewLambda(lambda.name, lambda.at);
    clone->has_rest = lambda.has_rest;
    clone->test = lambda.test;
    Renaming own;
    for (const Variable* parameter : lambda.parameters)
      clone->parameters.push_back(own[parameter] = program_.NewVariable(clone));
    clone->body = Copy(*lambda.body, clone, own);
    originals_[clone] = &lambda;
    if (top_level_functions_.contains(&lambda)) top_level_functions_.insert(clone);
    Index(*clone);
    NoteGuarded(*clone->body, false);
    return clone;
  }

  bool IsWorthCopying(Lambda& lambda, Role role) const {
    if (CountNodes(*lambda.body, kLargestCopiedFunction) > kLargestCopiedFunction) return false;
    bool computes = false;
    bool has_inner_function = false;
    ForEach(*lambda.body, [&](Expr& expr) {
      if (expr.lambda != nullptr && expr.lambda != &lambda &&
          !top_level_functions_.contains(expr.lambda))
        has_inner_function = true;
      const bool calls_own = expr.kind == ExprKind::kCall && IsInProgram(expr.lambda->at);
      computes = computes || IsProduct(expr) || calls_own ||
                 (role == Role::kDuration &&
                  (expr.kind == ExprKind::kArithmetic || ValueOf(expr) != nullptr));
    });
    return computes && !has_inner_function;
  }

  using Renaming = std::unordered_map<const Variable*, Variable*>;

  Expr* Copy(const Expr& expr, const Lambda* owner, Renaming& own) {
    Expr* copy = program_.Add(expr);
    if (expr.kind == ExprKind::kBind) own[expr.variable] = program_.NewVariable(owner);
    if (const auto found = own.find(expr.variable); found != own.end())
      copy->variable = found->second;
    for (Expr*& item : copy->items) item = Copy(*item, owner, own);
    return copy;
  }

  Expr* CallLibrary(std::string_view name, Position at, std::vector<Expr*> arguments) {
    return program_.Add({.kind = ExprKind::kCall,
                         .at = at,
                         .items = std::move(arguments),
                         .lambda = library_.at(name)});
  }

  void UseCheckedFunction(Expr& expr, std::string_view function) {
    if (!IsInProgram(expr.at) || expr.kind != ExprKind::kArithmetic) return;
    expr = *BalancedCalls(function, expr.at, expr.items);
  }

  // A balanced tree, so that a long product does not nest deeply.
  Expr* BalancedCalls(std::string_view function, Position at, std::span<Expr* const> operands) {
    if (operands.size() == 1) return operands[0];
    const std::size_t half = (operands.size() + 1) / 2;
    return CallLibrary(function, at,
                       {BalancedCalls(function, at, operands.first(half)),
                        BalancedCalls(function, at, operands.subspan(half))});
  }

  void AllowLateness() {
    std::vector<Flow*> late;
    for (Flow& flow : flows_) {
      if (flow.is_difference) late.push_back(&flow);
    }
    while (!late.empty()) {
      const Flow* flow = late.back();
      late.pop_back();
      if (Expr* argument = flow->argument)
        *argument = *CallLibrary("$late", argument->at, {program_.Add(*argument)});
      for (Flow* next : flow->into) {
        if (!std::exchange(next->is_difference, true)) late.push_back(next);
      }
    }
  }

  Program& program_;
  const Target& target_;
  std::unordered_map<std::string_view, Lambda*> library_;
  std::unordered_set<const Lambda*> top_level_functions_;
  std::unordered_map<const Variable*, Parameter> parameters_;
  std::unordered_map<const Variable*, Expr*> bindings_;
  std::unordered_map<const Global*, std::vector<Expr*>> sets_;
  std::unordered_map<const Lambda*, std::vector<Expr*>> calls_;
  std::unordered_map<const Lambda*, std::vector<TimeParameter>> time_parameters_;
  std::unordered_set<const Variable*> bound_inside_;  // By the time's own expression.
  std::unordered_set<const Expr*> guarded_;
  std::map<std::pair<const Lambda*, Role>, Lambda*> clones_;
  std::unordered_map<const Lambda*, Lambda*> originals_;
  std::map<std::pair<const void*, Role>, Flow*> flow_by_source_;
  std::deque<Flow> flows_;
  Flow untracked_;
  std::deque<Task> pending_;
  int repeats_left_ = 0;
};

}  // namespace

void CheckTimes(Program& program, const Target& target) { TimeChecker(program, target).Run(); }

}  // namespace hh::compiler
