// Outlining moves repeated code into a function. Only code without calls is moved, so that tail
// calls and the depth of recursion do not change.
#include <algorithm>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

constexpr std::size_t kSmallest = 6;
constexpr std::size_t kLargest = 40;
// Estimated code sizes, in bytes.
constexpr int kPerExpression = 2;
constexpr int kPerFunction = 10;

// An expression with its variables numbered in the order of first use. Two expressions that differ
// only in their variables have the same `key`.
struct Pattern {
  // Returns false if `expr` cannot be outlined.
  bool Add(const Expr& expr) {
    if (IsAnyCall(expr) || expr.Is<node::Closure>() || expr.Is<node::GetGlobal>() ||
        expr.Is<node::SetGlobal>() || expr.Is<node::Catch>() || expr.Is<node::Throw>() ||
        expr.Is<node::Bind>()) {
      return false;
    }
    Variable* variable = VariableOf(expr);
    if (variable != nullptr && std::count(inputs.begin(), inputs.end(), variable) == 0)
      inputs.push_back(variable);
    const auto input = std::find(inputs.begin(), inputs.end(), variable) - inputs.begin();
    const ConstExprSpan children = expr.children();
    key.insert(key.end(), {static_cast<Word>(expr.kind()), OperationKey(expr),
                           static_cast<Word>(input), static_cast<Word>(children.size())});
    // A variable or a small literal is mostly fused into the instruction beside it.
    bytes += IsTrivial(&expr) ? 1 : kPerExpression;
    return std::all_of(children.begin(), children.end(),
                       [this](const Expr* child) { return Add(*child); });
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
      for (Expr*& child : expr->children()) Visit(child);
      return;
    }
    const Position at = expr->at;
    Exprs arguments;
    for (Variable* input : pattern.inputs) arguments.push_back(program_.Local(at, input));
    Lambda*& fragment = fragments_[pattern.key];
    if (fragment == nullptr) fragment = MakeFunction(*expr, pattern.inputs);
    expr = program_.Call(at, fragment, std::move(arguments));
  }

  Lambda* MakeFunction(Expr& body, const std::vector<Variable*>& inputs) {
    Lambda* fragment = program_.NewLambda("fragment", {});
    fragment->is_outlined = true;
    fragment->body = &body;
    while (fragment->parameters.size() < inputs.size())
      fragment->parameters.push_back(program_.NewVariable(fragment));
    ForEach(body, [&](Expr& expr) {
      expr.at = {};
      const auto input = std::find(inputs.begin(), inputs.end(), VariableOf(expr));
      if (input != inputs.end()) SetVariable(expr, fragment->parameters[input - inputs.begin()]);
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
