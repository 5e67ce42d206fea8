#include <functional>
#include <vector>

#include "compiler/optimiser/passes.h"

namespace hh::compiler {
namespace {

// The analysis is optimistic: it assumes that a parameter is constant until some call shows
// otherwise. It thus also finds a constant that recursive functions pass on to each other.
class ArgumentPropagation {
 public:
  explicit ArgumentPropagation(Program& program)
      : program_(program), live_(program), facts_(program.variables.size()) {}

  void Run() {
    for (const Lambda* lambda : live_.lambdas) {
      if (live_.reachability.Escapes(lambda)) continue;
      for (const Variable* input : lambda->Inputs()) facts_[input->id].is_followed = true;
    }
    ForEachCall([&](node::Call& call) {
      const std::vector<Variable*> inputs = call.callee->Inputs();
      for (std::size_t i = 0; i < inputs.size() && facts_[inputs[i]->id].is_followed; ++i) {
        const Expr* argument = call.arguments[i];
        Fact& fact = facts_[inputs[i]->id];
        const auto* local = argument->TryAs<node::Local>();
        if (local != nullptr && facts_[local->variable->id].is_followed) {
          facts_[local->variable->id].passed_to.push_back(&fact);
        } else {
          Meet(fact, argument);
        }
      }
    });
    while (!changed_.empty()) {
      const Fact* fact = changed_.back();
      changed_.pop_back();
      for (Fact* next : fact->passed_to) Meet(*next, fact->value);
    }
    Remove();
  }

 private:
  struct Fact {
    bool is_followed = false;     // A parameter of a function whose every call is known.
    const Expr* value = nullptr;  // If it is not a constant, the parameter varies.
    std::vector<Fact*> passed_to;
  };

  void ForEachCall(const std::function<void(node::Call&)>& visit) {
    for (const Lambda* lambda : live_.lambdas) {
      ForEach(*lambda->body, [&](Expr& expr) {
        if (auto* call = expr.TryAs<node::Call>()) visit(*call);
      });
    }
  }

  void Meet(Fact& fact, const Expr* value) {
    if (fact.value != nullptr && (!IsConstant(fact.value) || AreEqual(*fact.value, *value))) return;
    fact.value = fact.value == nullptr ? value : &varies_;
    changed_.push_back(&fact);
  }

  const Expr* ConstantOf(const Variable* input) const {
    const Expr* value = facts_[input->id].value;
    return value != nullptr && IsConstant(value) ? value : nullptr;
  }

  void Remove() {
    ForEachCall([&](node::Call& call) {
      std::size_t kept = 0;
      const std::vector<Variable*> inputs = call.callee->Inputs();
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (ConstantOf(inputs[i]) == nullptr) call.arguments[kept++] = call.arguments[i];
      }
      call.arguments.resize(kept);
    });
    const auto is_constant = [&](const Variable* input) { return ConstantOf(input) != nullptr; };
    for (Lambda* lambda : live_.lambdas) {
      Rewrite(lambda->body, [&](Expr* expr) {
        const Expr* value = expr->Is<node::Local>() ? ConstantOf(VariableOf(*expr)) : nullptr;
        return value == nullptr ? expr : program_.CopyTo(expr->at, *value);
      });
      lambda->has_rest = lambda->has_rest && !is_constant(lambda->parameters.back());
      std::erase_if(lambda->parameters, is_constant);
      std::erase_if(lambda->captures, is_constant);
    }
  }

  Program& program_;
  const LiveCode live_;
  const Expr varies_{{}, node::Unset{}};  // Stands for any value that is not a constant.
  std::vector<Fact> facts_;               // By `Variable::id`.
  std::vector<const Fact*> changed_;
};

}  // namespace

void PropagateArguments(Program& program) { ArgumentPropagation(program).Run(); }

}  // namespace hh::compiler
