#include "compiler/threads/threads.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "compiler/ir/capture_budget.h"
#include "compiler/ir/walk.h"
#include "compiler/threads/blocking.h"

namespace hh::compiler {
namespace {

using Exprs = std::vector<Expr*>;

// The scheduler's tuple for a thread and a node of its tree, each with a boxed time.
constexpr std::size_t kThreadBytes = 56;
// A closure's header and function, and its place in the list of frames.
constexpr std::size_t kFrameBytes = 16;

class Splitter {
 public:
  explicit Splitter(Program& program) : program_(program), budget_(program) {}

  std::vector<ThreadState> Run() {
    const ThreadSupport& support = program_.threads;
    const std::size_t written = program_.lambdas.size();
    std::vector<Lambda*> suspendable = FindSuspendable(program_);
    std::erase(suspendable, support.wait);
    clones_[support.wait] = support.suspend;
    // Nothing but the scheduler calls a thread's own function, so that needs no twin.
    for (Lambda* lambda : suspendable)
      clones_[lambda] = lambda->is_thread ? lambda : Clone(*lambda);
    for (Lambda& lambda : program_.lambdas)
      RestoreInThreadInHandlers(lambda, lambda.is_thread || lambda.id >= written);
    for (Lambda* lambda : suspendable) {
      Lambda* clone = current_ = clones_[lambda];
      NoteBlocking(clone->body);
      clone->body = SplitTail(clone->body);
    }

    std::vector<ThreadState> states;
    const std::vector<std::size_t> bytes = MaxBytes();
    for (std::size_t id = 0; id < written; ++id) {
      const Lambda& lambda = program_.lambdas[id];
      if (lambda.is_thread) states.push_back({lambda.at, BytesOfThread(lambda, bytes)});
    }
    return states;
  }

 private:
  // `from` may be suspended in `to`, with a record of so many bytes, or none.
  struct Wait {
    const Lambda* from;
    const Lambda* to;
    std::size_t bytes;
    std::vector<const Lambda*> threads;  // Those that the call runs.
  };

  Expr* Make(ExprKind kind, Position at, Exprs items) {
    return program_.Add({kind, at, std::move(items)});
  }

  Expr* Refer(ExprKind kind, Position at, Lambda* lambda, Exprs items) {
    return program_.Add({.kind = kind, .at = at, .items = std::move(items), .lambda = lambda});
  }

  Expr* Marker(Position at, std::string_view name) {
    return program_.Datum(at, program_.constants.Quote({FormKind::kSymbol, {}, 0, name}));
  }

  Expr* IfMarked(Position at, Variable* variable, std::string_view marker, Expr* yes, Expr* no) {
    return Make(
        ExprKind::kIf, at,
        {Make(ExprKind::kSame, at, {program_.Local(at, variable), Marker(at, marker)}), yes, no});
  }

  // A throw may have left `run-threads`, so each handler puts back whether a thread is running.
  void RestoreInThreadInHandlers(Lambda& lambda, bool is_in_thread) {
    Rewrite(lambda.body, [&](Expr* expr) {
      if (expr->kind != ExprKind::kCatch) return expr;
      const Position at = expr->at;
      Variable* saved = program_.NewVariable(&lambda);
      Expr* before = is_in_thread ? Make(ExprKind::kTrue, at, {}) : program_.Local(at, saved);
      expr->items[1] =
          Make(ExprKind::kSequence, at,
               {Refer(ExprKind::kCall, at, program_.threads.back_to, {before}), expr->items[1]});
      if (is_in_thread) return expr;
      Expr* now =
          program_.Add({.kind = ExprKind::kGlobal, .at = at, .global = program_.threads.in_thread});
      return Make(ExprKind::kSequence, at, {program_.Bind(saved, now), expr});
    });
  }

  // Its inputs are captures, of which there may be more than parameters.
  Lambda* Clone(const Lambda& lambda) {
    Lambda* clone = program_.NewLambda(lambda.name, lambda.at);
    std::unordered_map<const Variable*, Variable*> own;
    for (const Variable* input : lambda.Inputs()) {
      clone->captures.push_back(own[input] = program_.NewVariable(clone));
    }
    const std::function<Expr*(const Expr*)> copy = [&](const Expr* expr) {
      Expr* made = program_.Add(*expr);
      if (expr->kind == ExprKind::kBind) own[expr->variable] = program_.NewVariable(clone);
      if (expr->variable != nullptr) made->variable = own.at(expr->variable);
      for (Expr*& item : made->items) item = copy(item);
      return made;
    };
    clone->body = copy(lambda.body);
    return clone;
  }

  void NoteBlocking(Expr*& body) {
    Rewrite(body, [&](Expr* expr) {
      const bool is_blocking_call = expr->kind == ExprKind::kCall && clones_.contains(expr->lambda);
      if (is_blocking_call || HasBlockingItem(*expr)) blocking_.insert(expr);
      return expr;
    });
  }

  bool Blocks(const Expr* expr) const { return blocking_.contains(expr); }
  bool HasBlockingItem(const Expr& expr) const {
    return std::any_of(expr.items.begin(), expr.items.end(),
                       [&](const Expr* item) { return Blocks(item); });
  }

  // Moves `body` into the new function `part`, whose first parameter is `first` if that is given.
  // Returns a call of it that lacks that argument.
  Expr* Extract(Lambda* part, Expr* body, const Variable* first) {
    const Position at = part->at;
    part->body = body;
    Expr* call = Refer(ExprKind::kCall, at, part, {});
    std::unordered_map<const Variable*, Variable*> own;
    if (first != nullptr) part->parameters.push_back(own[first] = program_.NewVariable(part));
    ForEach(*body, [&](Expr& expr) {
      if (expr.variable == nullptr) return;
      Variable*& renamed = own[expr.variable];
      if (renamed == nullptr) {
        renamed = program_.NewVariable(part);
        if (expr.kind == ExprKind::kLocal) {
          part->captures.push_back(renamed);
          call->items.push_back(program_.Local(at, expr.variable));
        }
      }
      expr.variable = renamed;
    });
    budget_.Charge(at, 3 * part->captures.size());  // For the call, the record, and its call.
    return call;
  }

  // A call that gives the value of `expr`, or the mark that the thread is suspended.
  Expr* AsCall(Expr* expr) {
    if (expr->kind == ExprKind::kCall && !HasBlockingItem(*expr)) {
      expr->lambda = clones_.at(expr->lambda);
      return expr;
    }
    Lambda* const outer = current_;
    Lambda* const part = current_ = program_.NewLambda(outer->name, expr->at);
    Expr* call = Extract(part, SplitTail(expr), nullptr);
    current_ = outer;
    return call;
  }

  void NoteWait(const Expr& call, std::size_t bytes) {
    Wait& wait = waits_.emplace_back(Wait{current_, call.lambda, bytes, {}});
    for (Expr* item : call.items) {
      ForEach(*item, [&](Expr& expr) {
        if (expr.kind == ExprKind::kClosure && expr.lambda->is_thread)
          wait.threads.push_back(expr.lambda);
      });
    }
  }

  // Binds `variable` to the value of `blocking`, and goes on with `rest`, which is already split.
  // With a `tag`, it is the protected form of a catch, and the value may be the mark `kCaught`.
  Expr* Split(Expr* blocking, Variable* variable, Expr* rest, std::string_view tag = {}) {
    const Position at = blocking->at;
    const auto guarded = [&](Expr* call) {
      if (tag.empty()) return call;
      return program_.Add(
          {.kind = ExprKind::kCatch, .at = at, .items = {call, Marker(at, kCaught)}, .tag = tag});
    };
    Expr* record = Refer(ExprKind::kClosure, at, nullptr, {});
    Expr* keep = Refer(ExprKind::kCall, at, program_.threads.keep, {record});
    Lambda* const after = program_.NewLambda(current_->name, at);
    Expr* continuation = Extract(after, IfMarked(at, variable, kSuspended, keep, rest), variable);

    Lambda* resumer = record->lambda = program_.NewLambda(current_->name, at);
    resumer->body = Refer(ExprKind::kCall, at, after,
                          {guarded(Refer(ExprKind::kCall, at, program_.threads.resume, {}))});
    for (Variable* live : after->captures) {
      record->items.push_back(program_.Local(at, live));
      resumer->captures.push_back(program_.NewVariable(resumer));
      resumer->body->items.push_back(program_.Local(at, resumer->captures.back()));
    }

    Expr* call = AsCall(blocking);
    NoteWait(*call, kFrameBytes + resumer->captures.size() * sizeof(Word));
    continuation->items.insert(continuation->items.begin(), guarded(call));
    return continuation;
  }

  // Splits an expression in tail position.
  Expr* SplitTail(Expr* expr) {
    if (!Blocks(expr)) return expr;
    Exprs& items = expr->items;
    switch (expr->kind) {
      case ExprKind::kSequence:
      case ExprKind::kAnd:
      case ExprKind::kOr:
        return SplitInOrder(*expr);
      case ExprKind::kIf: {
        items = {items[0], SplitTail(items[1]), SplitTail(items[2])};
        if (!Blocks(items[0])) return expr;
        Variable* condition = program_.NewVariable(current_);
        return Split(std::exchange(items[0], program_.Local(expr->at, condition)), condition, expr);
      }
      case ExprKind::kCatch: {
        items[1] = SplitTail(items[1]);
        if (!Blocks(items[0])) return expr;
        Variable* value = program_.NewVariable(current_);
        return Split(items[0], value,
                     IfMarked(expr->at, value, kCaught, items[1], program_.Local(expr->at, value)),
                     expr->tag);
      }
      default:
        if (HasBlockingItem(*expr)) return SplitInOrder(*WithOperandsFirst(expr));
        NoteWait(*AsCall(expr), 0);
        return expr;
    }
  }

  // From the last item to the first, so that each is moved into a new function just once.
  Expr* SplitInOrder(const Expr& expr) {
    Exprs later{SplitTail(expr.items.back())};
    const auto joined = [&] {
      return later.size() == 1 ? later[0]
                               : Make(expr.kind, expr.at, {later.rbegin(), later.rend()});
    };
    for (std::size_t i = expr.items.size() - 1; i-- > 0;) {
      Expr* item = expr.items[i];
      if (!Blocks(item)) {
        later.push_back(item);
      } else if (item->kind == ExprKind::kBind) {
        later = {Split(item->items[0], item->variable, joined())};
      } else {
        Variable* value = program_.NewVariable(current_);
        if (expr.kind != ExprKind::kSequence) later.push_back(program_.Local(item->at, value));
        later = {Split(item, value, joined())};
      }
    }
    return joined();
  }

  // A sequence that binds the operands up to the last that blocks, and ends with `expr`.
  Expr* WithOperandsFirst(Expr* expr) {
    Exprs& items = expr->items;
    Exprs steps;
    const auto bind = [&](Expr*& operand) {
      if (IsTrivial(operand)) return;
      Variable* variable = program_.NewVariable(current_);
      steps.push_back(program_.Bind(variable, operand));
      if (Blocks(operand)) blocking_.insert(steps.back());
      operand = program_.Local(operand->at, variable);
    };
    const auto last =
        std::find_if(items.rbegin(), items.rend(), [&](const Expr* item) { return Blocks(item); });
    const auto count = static_cast<std::size_t>(items.rend() - last);
    for (std::size_t i = 0; i < count; ++i) {
      // Each step of arithmetic may fail before the next operand is evaluated.
      if (expr->kind == ExprKind::kArithmetic && i >= 2) {
        items[i - 1] = program_.Add({expr->kind, expr->at, {items[i - 2], items[i - 1]}, expr->op});
        bind(items[i - 1]);
      }
      bind(items[i]);
    }
    if (expr->kind == ExprKind::kArithmetic && count > 2)
      items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(count - 2));
    if (expr->kind != ExprKind::kCall || !clones_.contains(expr->lambda)) blocking_.erase(expr);
    steps.push_back(expr);
    return Make(ExprKind::kSequence, expr->at, std::move(steps));
  }

  static std::size_t BytesOfThread(const Lambda& thread, const std::vector<std::size_t>& bytes) {
    return kThreadBytes +
           std::max(bytes[thread.id], kFrameBytes + thread.captures.size() * sizeof(Word));
  }

  // The longest paths, by `Lambda::id`. Every cycle is of tail calls, and so weighs nothing.
  std::vector<std::size_t> MaxBytes() const {
    std::vector<std::size_t> bytes(program_.lambdas.size());
    std::vector<std::vector<const Wait*>> dependants(bytes.size());
    std::deque<const Wait*> pending;
    for (const Wait& wait : waits_) {
      pending.push_front(&wait);
      dependants[wait.to->id].push_back(&wait);
      for (const Lambda* thread : wait.threads) dependants[thread->id].push_back(&wait);
    }
    for (; !pending.empty(); pending.pop_front()) {
      const Wait& wait = *pending.front();
      std::size_t total = wait.bytes + bytes[wait.to->id];
      for (const Lambda* thread : wait.threads) total += BytesOfThread(*thread, bytes);
      if (total <= bytes[wait.from->id]) continue;
      bytes[wait.from->id] = total;
      pending.insert(pending.end(), dependants[wait.from->id].begin(),
                     dependants[wait.from->id].end());
    }
    return bytes;
  }

  Program& program_;
  CaptureBudget budget_;
  std::unordered_map<const Lambda*, Lambda*> clones_;
  std::unordered_set<const Expr*> blocking_;
  Lambda* current_ = nullptr;
  std::vector<Wait> waits_;
};

}  // namespace

std::vector<ThreadState> SplitThreads(Program& program) {
  return program.threads.wait == nullptr ? std::vector<ThreadState>() : Splitter(program).Run();
}

}  // namespace hh::compiler
