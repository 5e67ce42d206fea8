// Where a library function takes a time, it passes it through `$duration`, `$instant` or
// `$scenario`. From those markers this pass follows the data flow backwards, through operands,
// variables, arguments and the results of functions, to find the arithmetic that computes the time.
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

// Limits on the expressions that are looked at or copied, which keep the pass's time linear.
constexpr int kLargestConstant = 100;
constexpr std::size_t kLargestRepeated = 16;
constexpr int kMaxRepeated = 4;
constexpr std::size_t kLargestCopiedFunction = 100;

// What a value is used as.
enum class Role : std::uint8_t {
  kDuration,
  kDividend,  // Divided to give a duration. It may be a random number that wraps on purpose, so
              // variables are not followed.
  kInstant,
  kDurations,  // A list of durations, given to a rest parameter.
  kScenario,
};

bool IsDuration(Role role) { return role == Role::kDuration || role == Role::kDividend; }
bool IsNumber(Role role) { return IsDuration(role) || role == Role::kInstant; }

// `(- x)` is compiled as `(* x -1)`.
bool IsNegation(const Expr& expr) {
  if (!IsArithmetic(expr, ArithmeticOp::kMultiply)) return false;
  const Exprs& operands = expr.As<node::Arithmetic>().operands;
  return operands.size() == 2 && IsInteger(*operands[1], -1);
}

bool IsProduct(const Expr& expr) {
  return (IsArithmetic(expr, ArithmeticOp::kMultiply) && !IsNegation(expr)) ||
         IsArithmetic(expr, ArithmeticOp::kShiftLeft);
}

bool IsSumOrDifference(const Expr& expr) {
  return IsArithmetic(expr, ArithmeticOp::kAdd) || IsArithmetic(expr, ArithmeticOp::kSubtract);
}

// Whether it consists only of arithmetic, integers and local variables.
bool IsPlainArithmetic(const Expr* expr) {
  if (const auto* arithmetic = expr->TryAs<node::Arithmetic>()) {
    return std::all_of(arithmetic->operands.begin(), arithmetic->operands.end(), IsPlainArithmetic);
  }
  return expr->Is<node::Integer>() || expr->Is<node::Local>();
}

bool TakesTimes(const node::BuiltinCall& call) {
  return call.id == BuiltinId::kUnixUsleep || call.id == BuiltinId::kUnixSelect;
}

// A constant as the VM computes it, and as it would be if nothing wrapped.
struct Number {
  std::uint32_t bits;
  double exact;
};

// Returns nothing if the operation fails, or is one whose result cannot be said to overflow.
std::optional<Number> Combine(ArithmeticOp op, Number a, Number b) {
  const arithmetic::Result result = Calculate(op, a.bits, b.bits);
  if (result.error != Error::kNone) return std::nullopt;
  switch (op) {
    case ArithmeticOp::kAdd:
      return Number{result.bits, a.exact + b.exact};
    case ArithmeticOp::kSubtract:
      return Number{result.bits, a.exact - b.exact};
    case ArithmeticOp::kMultiply:
      return Number{result.bits, a.exact * b.exact};
    case ArithmeticOp::kDivide:
      return Number{result.bits, std::trunc(a.exact / b.exact)};
    case ArithmeticOp::kShiftLeft:
      return Number{result.bits, a.exact * std::exp2(b.exact)};
    case ArithmeticOp::kRemainder:
    case ArithmeticOp::kAnd:
    case ArithmeticOp::kOr:
    case ArithmeticOp::kXor:
    case ArithmeticOp::kShiftRight:
      return std::nullopt;
  }
  Unreachable();
}

class TimeChecker {
 public:
  explicit TimeChecker(Program& program) : program_(program) {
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
        const auto* call = expr->TryAs<node::Call>();
        const bool is_marker = call != nullptr && !IsInProgram(call->callee->at) &&
                               markers.contains(call->callee->name);
        return is_marker ? call->arguments.front() : expr;
      });
    }
  }

 private:
  // A node of the data-flow graph: a value that ends up in a time.
  struct Flow {
    bool is_difference = false;  // It subtracts from a deadline, so it may be far below zero merely
                                 // because the program is late.
    std::vector<Flow*> into;
    Expr* argument = nullptr;  // Set if it is a duration that is passed to the library.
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
  // A parameter that is used as a time, so the argument of every call must be checked.
  struct TimeParameter {
    std::size_t index;
    Role role;
    Flow* flow;
  };

  // Records the parameters, bindings and calls of `lambda`, so that values can be followed through
  // them.
  void Index(Lambda& lambda) {
    for (std::size_t i = 0; i < lambda.parameters.size(); ++i)
      parameters_[lambda.parameters[i]] = {&lambda, i};
    ForEach(*lambda.body, [&](Expr& expr) {
      if (const auto* bind = expr.TryAs<node::Bind>()) bindings_[bind->variable] = bind->value;
      if (const auto* set = expr.TryAs<node::SetGlobal>()) sets_[set->global].push_back(set->value);
      if (auto* call = expr.TryAs<node::Call>()) AddCall(*call);
      const auto* builtin = expr.TryAs<node::BuiltinCall>();
      if (builtin != nullptr && IsInProgram(expr.at) && TakesTimes(*builtin)) {
        for (Expr* argument : builtin->arguments)
          pending_.push_back({argument, Role::kDuration, &untracked_});
      }
    });
  }

  void AddCall(node::Call& call) {
    calls_[call.callee].push_back(&call);
    if (const auto found = time_parameters_.find(call.callee); found != time_parameters_.end()) {
      for (const TimeParameter& parameter : found->second) AddArgument(call, parameter);
    }
  }

  void AddArgument(const node::Call& call, const TimeParameter& parameter) {
    Expr& argument = *call.arguments[parameter.index];
    if (IsInProgram(call.callee->at)) {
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
    for (const node::Call* call : calls_[lambda]) {
      if (call->callee == lambda) AddArgument(*call, parameter);
    }
    return *flow;
  }

  Flow& FollowValue(Expr& value, Role role) {
    const auto [flow, is_new] = FlowOf(&value, role);
    if (is_new) pending_.push_back({&value, role, flow});
    return *flow;
  }

  // Returns the value of a local variable, or of a global that is set only once. Otherwise null.
  Expr* ValueOf(const Expr& expr) const {
    if (const auto* local = expr.TryAs<node::Local>()) {
      const auto found = bindings_.find(local->variable);
      return found == bindings_.end() ? nullptr : found->second;
    }
    const auto* get = expr.TryAs<node::GetGlobal>();
    const auto found = get != nullptr ? sets_.find(get->global) : sets_.end();
    return found != sets_.end() && found->second.size() == 1 ? found->second[0] : nullptr;
  }

  // Looks at no more than `budget` expressions.
  std::optional<Number> ConstantValue(const Expr& expr, int& budget) const {
    if (--budget < 0) return std::nullopt;
    if (const auto* integer = expr.TryAs<node::Integer>()) {
      return Number{static_cast<std::uint32_t>(integer->value),
                    static_cast<double>(integer->value)};
    }
    if (const Expr* value = ValueOf(expr)) return ConstantValue(*value, budget);
    const auto* arithmetic = expr.TryAs<node::Arithmetic>();
    if (arithmetic == nullptr) return std::nullopt;
    std::optional<Number> result = ConstantValue(*arithmetic->operands[0], budget);
    for (std::size_t i = 1; result && i < arithmetic->operands.size(); ++i) {
      const std::optional<Number> operand = ConstantValue(*arithmetic->operands[i], budget);
      result = operand ? Combine(arithmetic->op, *result, *operand) : std::nullopt;
    }
    return result;
  }

  std::optional<Number> ConstantValue(const Expr& expr) const {
    int budget = kLargestConstant;
    return ConstantValue(expr, budget);
  }

  // Records the expressions under an `if` that compares two constants. A program may compare its
  // settings in that way to choose between `sleep` and `sleep-seconds`, and the branch that
  // overflows is then never taken. So an overflow there is an error only at run time.
  void NoteGuarded(const Expr& expr, bool is_guarded) {
    if (is_guarded) guarded_.insert(&expr);
    const auto* branch = expr.TryAs<node::If>();
    const auto* compare = branch != nullptr ? branch->condition()->TryAs<node::Compare>() : nullptr;
    const bool guards =
        compare != nullptr && ConstantValue(*compare->left()) && ConstantValue(*compare->right());
    for (const Expr* child : expr.children()) NoteGuarded(*child, is_guarded || guards);
  }

  bool Calls(const Expr& expr, std::string_view name) const {
    return expr.Is<node::Call>() && IsCallOf(expr, library_.at(name));
  }

  // Whether `expr` is a sum that adds a reading of the clock, or subtracts something that is not
  // constant and so may be one.
  bool MayHoldClock(const Expr& expr, int& budget) const {
    if (--budget < 0) return false;
    if (const Expr* value = ValueOf(expr)) return MayHoldClock(*value, budget);
    if (IsNegation(expr)) return !ConstantValue(expr, budget);
    if (!IsSumOrDifference(expr)) return Calls(expr, "clock");
    const auto& [op, terms] = expr.As<node::Arithmetic>();
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const bool is_subtracted = i > 0 && op == ArithmeticOp::kSubtract;
      if (is_subtracted ? !ConstantValue(*terms[i], budget) : MayHoldClock(*terms[i], budget))
        return true;
    }
    return false;
  }

  bool MayHoldClock(const Expr& expr) const {
    int budget = kLargestConstant;
    return MayHoldClock(expr, budget);
  }

  // Checks `expr`, whose value is used as `role`. It may replace `expr` in place.
  void Visit(Expr& expr, Role role, Flow& flow) {
    // The macro `max` binds its operands to variables. Each is checked where it is computed, since
    // an operand that has wrapped would otherwise lose the comparison and go unnoticed.
    if (bound_inside_.contains(VariableOf(expr))) return VisitVariable(expr, role, flow);
    if (IsNumber(role) && CheckConstant(expr, role)) return;
    if (const auto* sequence = expr.TryAs<node::Sequence>()) {
      for (const Expr* step : sequence->steps) {
        if (const auto* bind = step->TryAs<node::Bind>()) bound_inside_.insert(bind->variable);
      }
      Visit(*sequence->steps.back(), role, flow);
    } else if (const auto* branch = expr.TryAs<node::If>()) {
      Visit(*branch->then(), role, flow);
      Visit(*branch->otherwise(), role, flow);
    } else if (const auto* logical = expr.TryAs<node::Logical>()) {
      // Any operand of `or` may be its result, but only the last of `and` may be a time.
      const ConstExprSpan operands = logical->operands;
      for (Expr* result : logical->op == LogicalOp::kOr ? operands : operands.last(1))
        Visit(*result, role, flow);
    } else if (expr.Is<node::Local>()) {
      VisitVariable(expr, role, flow);
    } else if (expr.Is<node::GetGlobal>()) {
      VisitGlobal(expr, role, flow);
    } else if (expr.Is<node::Arithmetic>()) {
      if (role == Role::kInstant) VisitInstant(expr);
      if (IsDuration(role)) VisitDuration(expr, role, flow);
    } else if (expr.Is<node::Primitive>()) {
      VisitStructure(expr, role, flow);
    } else if (expr.Is<node::Call>()) {
      VisitCall(expr, role, flow);
    }
  }

  // Returns whether `expr` is a constant and needs no more checks. Throws if it is a constant that
  // overflows, unless it is a sum of instants, which may wrap.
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
    const Variable* variable = expr.As<node::Local>().variable;
    const bool is_inside = bound_inside_.contains(variable);
    if (role == Role::kDividend && !is_inside) return;
    Expr* value = ValueOf(expr);
    if (value == nullptr) {
      if (parameters_.contains(variable)) FollowParameter(variable, role).into.push_back(&flow);
    } else if (role == Role::kDuration && !is_inside && IsInProgram(value->at) &&
               IsProduct(*value) && CountNodes(*value, kLargestRepeated) <= kLargestRepeated &&
               IsPlainArithmetic(value) && repeats_left_-- > 0) {
      // Check a copy of the product here and not the variable's own value. The program may come
      // here only when the time is short, and use the variable in another way when it is long.
      Renaming none;
      expr = *CopyTree(program_, *value, nullptr, none);
      Visit(expr, role, flow);
    } else {
      FollowValue(*value, role).into.push_back(&flow);
    }
  }

  void VisitGlobal(const Expr& expr, Role role, Flow& flow) {
    if (role == Role::kDividend || !IsInProgram(expr.at)) return;
    const Global* global = expr.As<node::GetGlobal>().global;
    const auto [global_flow, is_new] = FlowOf(global, role);
    global_flow->into.push_back(&flow);
    if (!is_new) return;
    for (Expr* value : sets_[global]) pending_.push_back({value, role, global_flow});
  }

  void VisitDuration(Expr& expr, Role role, Flow& flow) {
    const node::Arithmetic arithmetic =
        expr.As<node::Arithmetic>();  // A copy, since `expr` may be replaced.
    Expr& first = *arithmetic.operands.front();
    if (MayHoldClock(expr)) {
      flow.is_difference = flow.is_difference || !IsProduct(first) || ConstantValue(first);
      return VisitInstant(expr);
    }
    const auto visit_operands = [&](Role operand_role) {
      for (Expr* operand : arithmetic.operands) Visit(*operand, operand_role, flow);
    };
    switch (arithmetic.op) {
      case ArithmeticOp::kAdd:
        visit_operands(role);
        if (!AddsSmallConstant(arithmetic)) UseCheckedFunction(expr, "$time+");
        return;
      case ArithmeticOp::kSubtract:
        return visit_operands(role);
      case ArithmeticOp::kMultiply:
        visit_operands(role);
        return UseCheckedFunction(expr, "$time*");
      case ArithmeticOp::kDivide:
        if (MayHoldClock(first)) flow.is_difference = true;
        return visit_operands(Role::kDividend);
      case ArithmeticOp::kShiftLeft:
        Visit(first, role, flow);
        return UseCheckedFunction(expr, "$time<<");
      // These take only some bits of their operands, which may well have wrapped on purpose.
      case ArithmeticOp::kRemainder:
      case ArithmeticOp::kAnd:
      case ArithmeticOp::kOr:
      case ArithmeticOp::kXor:
      case ArithmeticOp::kShiftRight:
        return;
    }
  }

  // Such a sum needs no check: if it wraps, it is far below zero, which the library refuses anyway.
  static bool AddsSmallConstant(const node::Arithmetic& sum) {
    const auto is_small = [](const Expr* term) {
      return term->Is<node::Integer>() && FitsInField(term->As<node::Integer>().value);
    };
    return sum.operands.size() == 2 &&
           std::any_of(sum.operands.begin(), sum.operands.end(), is_small);
  }

  void VisitInstant(Expr& expr) {
    if (!IsSumOrDifference(expr)) return;
    const auto& [op, terms] = expr.As<node::Arithmetic>();
    const auto is_clock = [&](const Expr* term) { return Calls(*term, "clock"); };
    const bool is_from_now =
        op == ArithmeticOp::kAdd && std::any_of(terms.begin(), terms.end(), is_clock);
    for (Expr* term : terms)
      Visit(*term, is_from_now ? Role::kDuration : Role::kInstant, untracked_);
  }

  void VisitStructure(Expr& expr, Role role, Flow& flow) {
    const auto& [op, operands] = expr.As<node::Primitive>();
    const bool makes_pair =
        op == PrimitiveOp::kCons || (op == PrimitiveOp::kTuple && operands.size() == 2);
    if (role == Role::kDuration && op == PrimitiveOp::kCar && !IsInProgram(expr.at)) {
      Visit(*operands.front(), Role::kDurations, flow);
    } else if (role == Role::kDurations && op == PrimitiveOp::kList) {
      for (Expr* element : operands) FollowLibraryArgument(*element, Role::kDuration);
    } else if (role == Role::kScenario && (op == PrimitiveOp::kList || makes_pair)) {
      // A step of a scenario starts with its time, or with a keyword and then the time.
      const bool has_keyword = operands.size() > 1 && IsTimedKeyword(*operands.front());
      Visit(*operands[has_keyword ? 1 : 0], Role::kDuration, untracked_);
      for (Expr* element : operands) Visit(*element, role, flow);
    }
  }

  bool IsTimedKeyword(const Expr& expr) const {
    static const std::set<std::string_view> kKeywords{"end", "pause", "repeat", "until"};
    const auto* datum = expr.TryAs<node::Datum>();
    return datum != nullptr && KindOf(datum->constant) == Kind::kSymbol &&
           kKeywords.contains(program_.constants.Text(datum->constant));
  }

  void VisitCall(Expr& expr, Role role, Flow& flow) {
    auto& call = expr.As<node::Call>();
    if (IsInProgram(call.callee->at)) {
      if (role == Role::kScenario) FollowValue(*call.callee->body, role);
      if (role != Role::kDuration && role != Role::kInstant) return;
      Lambda* clone = Clone(*call.callee, role);
      if (clone == nullptr) return;
      FollowValue(*clone->body, role).into.push_back(&flow);
      if (std::exchange(call.callee, clone) != clone) AddCall(call);
    } else if (role == Role::kScenario && (Calls(expr, "list") || Calls(expr, "append"))) {
      for (Expr* argument : call.arguments) Visit(*argument, role, flow);
    } else if (IsNumber(role) && (Calls(expr, "max") || Calls(expr, "min"))) {
      Visit(*call.arguments.front(), role, flow);
      Expr& others = *call.arguments.back();  // The rest parameter.
      if (!IsPrimitive(others, PrimitiveOp::kList)) return;
      for (Expr* other : others.children()) Visit(*other, role, flow);
    }
  }

  // Returns a copy of a small function in which to check the arithmetic, or null. The original is
  // not changed, since its other callers may rely on wrapping.
  Lambda* Clone(Lambda& called, Role role) {
    const auto known = originals_.find(&called);
    Lambda& lambda = known == originals_.end() ? called : *known->second;
    const auto [entry, is_new] = clones_.emplace(std::pair(&lambda, role), nullptr);
    if (!is_new || !IsWorthCopying(lambda, role)) return entry->second;
    Lambda* clone = entry->second = program_.NewLambda(lambda.name, lambda.at);
    clone->has_rest = lambda.has_rest;
    clone->test = lambda.test;
    Renaming renaming;
    for (const Variable* parameter : lambda.parameters)
      clone->parameters.push_back(renaming[parameter] = program_.NewVariable(clone));
    clone->body = CopyTree(program_, *lambda.body, clone, renaming);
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
      const Lambda* function = FunctionOf(expr);
      if (function != nullptr && function != &lambda && !top_level_functions_.contains(function))
        has_inner_function = true;
      const bool calls_program = expr.Is<node::Call>() && IsInProgram(function->at);
      computes =
          computes || IsProduct(expr) || calls_program ||
          (role == Role::kDuration && (expr.Is<node::Arithmetic>() || ValueOf(expr) != nullptr));
    });
    return computes && !has_inner_function;
  }

  Expr* CallLibrary(std::string_view name, Position at, Exprs arguments) {
    return program_.Call(at, library_.at(name), std::move(arguments));
  }

  void UseCheckedFunction(Expr& expr, std::string_view function) {
    if (!IsInProgram(expr.at)) return;
    expr = *BalancedCalls(function, expr.at, expr.As<node::Arithmetic>().operands);
  }

  // Combines `operands` with calls of `function`. The tree is balanced, so that a long product does
  // not nest deeply.
  Expr* BalancedCalls(std::string_view function, Position at, ConstExprSpan operands) {
    if (operands.size() == 1) return operands[0];
    const std::size_t half = (operands.size() + 1) / 2;
    return CallLibrary(function, at,
                       {BalancedCalls(function, at, operands.first(half)),
                        BalancedCalls(function, at, operands.subspan(half))});
  }

  // The library takes a duration far below zero for an overflow. A difference may be that low for a
  // good reason, so each one is passed through `$late` on its way to the library.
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

  std::unordered_map<std::string_view, Lambda*> library_;
  std::unordered_set<const Lambda*> top_level_functions_;
  std::unordered_map<const Variable*, Parameter> parameters_;
  std::unordered_map<const Variable*, Expr*> bindings_;
  std::unordered_map<const Global*, std::vector<Expr*>> sets_;
  std::unordered_map<const Lambda*, std::vector<const node::Call*>> calls_;
  std::unordered_map<const Lambda*, std::vector<TimeParameter>> time_parameters_;
  std::unordered_set<const Variable*> bound_inside_;  // Bound within the expression of a time.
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

void CheckTimes(Program& program) { TimeChecker(program).Run(); }

}  // namespace hh::compiler
