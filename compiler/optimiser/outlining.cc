// Only code without calls is cut out, so that neither a tail call nor the depth of recursion
// changes.
#include <algorithm>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

constexpr std::size_t kSmallest = 6;
constexpr std::size_t kLargest = 40;
// Estimates, in bytes.
constexpr int kPerExpression = 2;
constexpr int kPerFunction = 10;

// An expression with its variables numbered by first use.
struct Pattern {
  bool Add(const Expr& expr) {
    if (expr.lambda != nullptr || expr.global != nullptr || !expr.tag.empty() ||
        expr.kind == ExprKind::kBind || expr.kind == ExprKind::kCallValue ||
        expr.op == Op::kApply) {
      return false;
    }
    if (expr.variable != nullptr && std::count(inputs.begin(), inputs.end(), expr.variable) == 0)
      inputs.push_back(expr.variable);
    const auto input = std::find(inputs.begin(), inputs.end(), expr.variable) - inputs.begin();
    key.insert(key.end(), {static_cast<Word>(expr.kind), static_cast<Word>(expr.op),
                           static_cast<Word>(expr.number), expr.constant, static_cast<Word>(input),
                           static_cast<Word>(expr.items.size())});
    // A variable or a small literal mostly fuses with its neighbour.
    bytes += IsTrivial(&expr) ? 1 : kPerExpression;
    return std::all_of(expr.items.begin(), expr.items.end(),
                       [this](const Expr* item) { return Add(*item); });
  }

  bool SavesSpace(int uses) const {
    const int call = kPerExpression * (1 + static_cast<int>(inputs.size()));
    return uses * (bytes - call) > bytes + kPerFunction;
  }

  std::vector<Word> key;
  std::vector<Variable*> inputs;
  int bytes = 0;
};

class Outlining {
 public:
  explicit Outlining(Program& program) : program_(program) {}

  void Run() {
    const LiveCode live(program_);
    for (const Lambda* lambda : live.lambdas) {
      ForEach(*lambda->body, [&](Expr& expr) {
        if (Pattern pattern; Describe(expr, pattern)) ++uses_[pattern.key];
      });
    }
    for (Lambda* lambda : live.lambdas) Visit(lambda->body);
  }

 private:
  static bool Describe(const Expr& expr, Pattern& pattern) {
    const std::size_t size = CountNodes(expr, kLargest);
    return size >= kSmallest && size <= kLargest && pattern.Add(expr);
  }

  void Visit(Expr*& expr) {
    Pattern pattern;
    if (!Describe(*expr, pattern) || !pattern.SavesSpace(uses_[pattern.key])) {
      for (Expr*& item : expr->items) Visit(item);
      return;
    }
    Expr* call = program_.Add({ExprKind::kCall, expr->at});
    for (Variable* input : pattern.inputs) call->items.push_back(program_.Local(expr->at, input));
    Lambda*& fragment = fragments_[pattern.key];
    if (fragment == nullptr) fragment = MakeFunction(*expr, pattern.inputs);
    call->lambda = fragment;
    expr = call;
  }

  Lambda* MakeFunction(Expr& body, const std::vector<Variable*>& inputs) {
    Lambda* fragment = program_.NewLambda("fragment", {});
    fragment->is_outlined = true;
    fragment->body = &body;
    while (fragment->parameters.size() < inputs.size())
      fragment->parameters.push_back(program_.NewVariable(fragment));
    ForEach(body, [&](Expr& expr) {
      expr.at = {};
      if (expr.variable == nullptr) return;
      expr.variable =
          fragment
              ->parameters[std::find(inputs.begin(), inputs.end(), expr.variable) - inputs.begin()];
    });
    return fragment;
  }

  Program& program_;
  std::map<std::vector<Word>, int> uses_;
  std::map<std::vector<Word>, Lambda*> fragments_;
};

}  // namespace

void Outline(Program& program) { Outlining(program).Run(); }

}  // namespace hh::compiler
