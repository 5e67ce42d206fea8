#include "compiler/threads/threads.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "compiler/ir/capture_budget.h"
#include "compiler/ir/properties.h"
#include "compiler/ir/walk.h"
#include "compiler/threads/blocking.h"
#include "compiler/threads/state_size.h"

namespace hh::compiler {
namespace {

// Gives each function that a thread may wait in a clone that can be suspended. The clone is split
// at every blocking call, and what follows the call becomes a function of its own: the
// continuation. The original stays as it is, for callers outside threads.
class Splitter {
 public:
  explicit Splitter(Program& program) : program_(program), budget_(program) {}

  std::vector<ThreadState> Run() {
    const ThreadSupport& support = program_.threads;
    const std::size_t original_count = program_.lambdas.size();
    std::vector<Lambda*> suspendable = FindSuspendable(program_);
    std::erase(suspendable, support.wait);
    clones_[support.wait] = support.suspend;
    // Only the scheduler calls a thread's own function, so that is split without being cloned.
    for (Lambda* lambda : suspendable)
      clones_[lambda] = lambda->is_thread ? lambda : Clone(*lambda);
    for (Lambda& lambda : program_.lambdas)
      RestoreInThreadInHandlers(lambda, lambda.is_thread || lambda.id >= original_count);
    for (Lambda* lambda : suspendable) {
      Lambda* clone = current_ = clones_[lambda];
      MarkBlocking(clone->body);
      clone->body = SplitTail(clone->body);
    }

    std::vector<ThreadState> states;
    const StateSizes sizes(program_, calls_);
    for (std::size_t id = 0; id < original_count; ++id) {
      const Lambda& lambda = program_.lambdas[id];
      if (lambda.is_thread) states.push_back({lambda.at, sizes.OfThread(lambda)});
    }
    return states;
  }

 private:
  Expr* Marker(Position at, std::string_view name) {
    return program_.Add(at,
                        node::Datum{program_.constants.Quote({FormKind::kSymbol, {}, 0, name})});
  }

  Expr* IfMarked(Position at, Variable* variable, std::string_view marker, Expr* then,
                 Expr* otherwise) {
    Expr* is_marked =
        program_.Add(at, node::Same(program_.Local(at, variable), Marker(at, marker)));
    return program_.Add(at, node::If(is_marked, then, otherwise));
  }

  // An exception may leave `run-threads`, so each handler resets `$in-thread` to the value that it
  // had when the `catch` began.
  void RestoreInThreadInHandlers(Lambda& lambda, bool is_in_thread) {
    Rewrite(lambda.body, [&](Expr* expr) {
      if (!expr->Is<node::Catch>()) return expr;
      const Position at = expr->at;
      Variable* saved = program_.NewVariable(&lambda);
      Expr* before = is_in_thread ? program_.Bool(at, true) : program_.Local(at, saved);
      Expr*& handler = expr->As<node::Catch>().handler();
      handler =
          program_.Sequence(at, {program_.Call(at, program_.threads.back_to, {before}), handler});
      if (is_in_thread) return expr;
      Expr* now = program_.Add(at, node::GetGlobal{program_.threads.in_thread});
      return program_.Sequence(at, {program_.Bind(saved, now), expr});
    });
  }

  // All inputs of the clone are captures, because there may be more of them than a function may
  // have parameters.
  Lambda* Clone(const Lambda& lambda) {
    Lambda* clone = program_.NewLambda(lambda.name, lambda.at);
    Renaming renaming;
    for (const Variable* input : lambda.Inputs()) {
      clone->captures.push_back(renaming[input] = program_.NewVariable(clone));
    }
    clone->body = CopyTree(program_, *lambda.body, clone, renaming);
    return clone;
  }

  // Records every expression in `body` that is or contains a blocking call.
  void MarkBlocking(Expr*& body) {
    Rewrite(body, [&](Expr* expr) {
      if (IsBlockingCall(*expr) || HasBlockingChild(*expr)) blocking_.insert(expr);
      return expr;
    });
  }

  bool Blocks(const Expr* expr) const { return blocking_.contains(expr); }

  bool IsBlockingCall(const Expr& expr) const {
    return expr.Is<node::Call>() && clones_.contains(FunctionOf(expr));
  }

  bool HasBlockingChild(const Expr& expr) const {
    const ConstExprSpan children = expr.children();
    return std::any_of(children.begin(), children.end(),
                       [&](const Expr* child) { return Blocks(child); });
  }

  // Makes `body` the body of the new function `part`, and returns a call that passes the variables
  // which `body` needs. If `first` is given, it becomes the first parameter, and the caller must
  // insert the argument for it.
  Expr* Extract(Lambda* part, Expr* body, const Variable* first) {
    const Position at = part->at;
    part->body = body;
    Exprs arguments;
    Renaming renaming;
    if (first != nullptr) part->parameters.push_back(renaming[first] = program_.NewVariable(part));
    ForEach(*body, [&](Expr& expr) {
      Variable* variable = VariableOf(expr);
      if (variable == nullptr) return;
      Variable*& renamed = renaming[variable];
      if (renamed == nullptr) {
        renamed = program_.NewVariable(part);
        if (expr.Is<node::Local>()) {
          part->captures.push_back(renamed);
          arguments.push_back(program_.Local(at, variable));
        }
      }
      SetVariable(expr, renamed);
    });
    // Each is passed three times: in this call, into the suspended frame, and out of it again.
    budget_.Charge(at, 3 * part->captures.size());
    return program_.Call(at, part, std::move(arguments));
  }

  // Returns a call that gives either the value of `expr` or the marker `kSuspended`.
  Expr* AsCall(Expr* expr) {
    if (auto* call = expr->TryAs<node::Call>(); call != nullptr && !HasBlockingChild(*expr)) {
      call->callee = clones_.at(call->callee);
      return expr;
    }
    Lambda* const outer = current_;
    Lambda* const part = current_ = program_.NewLambda(outer->name, expr->at);
    Expr* call = Extract(part, SplitTail(expr), nullptr);
    current_ = outer;
    return call;
  }

  void RecordCall(const node::Call& call, std::size_t frame_bytes) {
    BlockingCall& record =
        calls_.emplace_back(BlockingCall{current_, call.callee, frame_bytes, {}});
    for (Expr* argument : call.arguments) {
      ForEach(*argument, [&](Expr& expr) {
        const auto* closure = expr.TryAs<node::Closure>();
        if (closure != nullptr && closure->lambda->is_thread)
          record.threads.push_back(closure->lambda);
      });
    }
  }

  // Returns code that binds `variable` to the value of `blocking` and continues with `rest`, which
  // has already been split. If `tag` is given, `blocking` is the body of a `catch`, and its value
  // is the marker `kCaught` if it throws that tag.
  Expr* Split(Expr* blocking, Variable* variable, Expr* rest, std::string_view tag = {}) {
    const Position at = blocking->at;
    const auto guarded = [&](Expr* call) {
      return tag.empty() ? call : program_.Add(at, node::Catch(tag, call, Marker(at, kCaught)));
    };
    // The continuation runs `rest`. If the callee was suspended, it saves a frame instead.
    Lambda* const continuation = program_.NewLambda(current_->name, at);
    Lambda* const resumer = program_.NewLambda(current_->name, at);
    Expr* frame = program_.Add(at, node::Closure{resumer});
    Expr* save_frame = program_.Call(at, program_.threads.keep, {frame});
    Expr* result =
        Extract(continuation, IfMarked(at, variable, kSuspended, save_frame, rest), variable);

    // The frame is a closure of `resumer`, which resumes the callee and then calls the continuation
    // again.
    Exprs resumed{guarded(program_.Call(at, program_.threads.resume, {}))};
    for (Variable* live : continuation->captures) {
      frame->As<node::Closure>().captures.push_back(program_.Local(at, live));
      resumer->captures.push_back(program_.NewVariable(resumer));
      resumed.push_back(program_.Local(at, resumer->captures.back()));
    }
    resumer->body = program_.Call(at, continuation, std::move(resumed));

    Expr* call = AsCall(blocking);
    RecordCall(call->As<node::Call>(), FrameBytes(resumer->captures.size()));
    Exprs& arguments = result->As<node::Call>().arguments;
    arguments.insert(arguments.begin(), guarded(call));
    return result;
  }

  // Splits an expression that is in tail position.
  Expr* SplitTail(Expr* expr) {
    if (!Blocks(expr)) return expr;
    if (expr->Is<node::Sequence>() || expr->Is<node::Logical>()) return SplitInOrder(*expr);
    if (auto* branch = expr->TryAs<node::If>()) {
      branch->then() = SplitTail(branch->then());
      branch->otherwise() = SplitTail(branch->otherwise());
      if (!Blocks(branch->condition())) return expr;
      Variable* condition = program_.NewVariable(current_);
      return Split(std::exchange(branch->condition(), program_.Local(expr->at, condition)),
                   condition, expr);
    }
    if (auto* catcher = expr->TryAs<node::Catch>()) {
      catcher->handler() = SplitTail(catcher->handler());
      if (!Blocks(catcher->body())) return expr;
      Variable* value = program_.NewVariable(current_);
      Expr* rest =
          IfMarked(expr->at, value, kCaught, catcher->handler(), program_.Local(expr->at, value));
      return Split(catcher->body(), value, rest, catcher->tag);
    }
    if (HasBlockingChild(*expr)) return SplitInOrder(*WithOperandsFirst(expr));
    RecordCall(AsCall(expr)->As<node::Call>(), 0);
    return expr;
  }

  // Splits a `Sequence` or a `Logical`. It works from the last child to the first, so that each is
  // moved into a continuation only once.
  Expr* SplitInOrder(const Expr& expr) {
    const ConstExprSpan children = expr.children();
    const auto* logical = expr.TryAs<node::Logical>();
    Exprs later{SplitTail(children.back())};  // In reverse order.
    const auto join_later = [&] {
      if (later.size() == 1) return later[0];
      Exprs in_order(later.rbegin(), later.rend());
      return logical != nullptr
                 ? program_.Add(expr.at, node::Logical{logical->op, std::move(in_order)})
                 : program_.Sequence(expr.at, std::move(in_order));
    };
    for (std::size_t i = children.size() - 1; i-- > 0;) {
      Expr* child = children[i];
      if (!Blocks(child)) {
        later.push_back(child);
      } else if (const auto* bind = child->TryAs<node::Bind>()) {
        later = {Split(bind->value, bind->variable, join_later())};
      } else {
        Variable* value = program_.NewVariable(current_);
        if (logical != nullptr) later.push_back(program_.Local(child->at, value));
        later = {Split(child, value, join_later())};
      }
    }
    return join_later();
  }

  // Returns a sequence that binds the operands of `expr` to variables, up to the last one that
  // blocks, and then evaluates `expr`.
  Expr* WithOperandsFirst(Expr* expr) {
    const ExprSpan operands = expr->children();
    Exprs steps;
    const auto bind = [&](Expr*& operand) {
      if (IsTrivial(operand)) return;
      Variable* variable = program_.NewVariable(current_);
      steps.push_back(program_.Bind(variable, operand));
      if (Blocks(operand)) blocking_.insert(steps.back());
      operand = program_.Local(operand->at, variable);
    };
    const auto last = std::find_if(operands.rbegin(), operands.rend(),
                                   [&](const Expr* operand) { return Blocks(operand); });
    const std::ptrdiff_t count = operands.rend() - last;
    auto* arithmetic = expr->TryAs<node::Arithmetic>();
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      // A step of arithmetic may fail, so it must be done before the next operand is evaluated.
      if (arithmetic != nullptr && i >= 2) {
        operands[i - 1] = program_.Add(
            expr->at, node::Arithmetic{arithmetic->op, {operands[i - 2], operands[i - 1]}});
        bind(operands[i - 1]);
      }
      bind(operands[i]);
    }
    if (arithmetic != nullptr && count > 2) {
      arithmetic->operands.erase(arithmetic->operands.begin(),
                                 arithmetic->operands.begin() + count - 2);
    }
    if (!IsBlockingCall(*expr)) blocking_.erase(expr);
    steps.push_back(expr);
    return program_.Sequence(expr->at, std::move(steps));
  }

  Program& program_;
  CaptureBudget budget_;
  std::unordered_map<const Lambda*, Lambda*> clones_;
  std::unordered_set<const Expr*> blocking_;
  Lambda* current_ = nullptr;  // The function that is being split.
  std::vector<BlockingCall> calls_;
};

}  // namespace

std::vector<ThreadState> SplitThreads(Program& program) {
  return program.threads.wait == nullptr ? std::vector<ThreadState>() : Splitter(program).Run();
}

}  // namespace hh::compiler
