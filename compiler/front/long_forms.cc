#include "compiler/front/long_forms.h"

#include <cstdint>
#include <utility>

namespace hh::compiler {
namespace {

// A `cond` becomes
//
//   (do (set $clause (or (if C1 1) (if C2 2) ... N))
//       (if (< $clause MIDDLE) ... ...))
//
// where a binary search leads to the result of that clause, still in tail position.
class CondWriter {
 public:
  CondWriter(Forms& forms, Position at, FormSpan operands)
      : forms_(forms), at_(at), operands_(operands) {}

  const Form* Write() {
    const std::size_t fallback = operands_.size() / 2 + 1;
    FormList tests{forms_.Symbol(at_, "or")};
    for (std::size_t clause = 1; clause < fallback; ++clause)
      tests.push_back(List({if_, operands_[2 * clause - 2], Number(clause)}));
    tests.push_back(Number(fallback));
    const Form* choice = List({forms_.Symbol(at_, "set"), clause_, List(std::move(tests))});
    return List({forms_.Symbol(at_, "do"), choice, Select(1, fallback + 1)});
  }

 private:
  const Form* List(FormList items) { return forms_.List(at_, std::move(items)); }
  const Form* Number(std::size_t number) {
    return forms_.Integer(at_, static_cast<std::int32_t>(number));
  }

  const Form* Select(std::size_t first, std::size_t end) {
    if (end - first > 1) {
      const std::size_t middle = first + (end - first) / 2;
      return List({if_, List({less_, clause_, Number(middle)}), Select(first, middle),
                   Select(middle, end)});
    }
    if (2 * first <= operands_.size()) return operands_[2 * first - 1];
    return operands_.size() % 2 == 1 ? operands_.back() : List({});
  }

  Forms& forms_;
  Position at_;
  FormSpan operands_;
  const Form* if_ = forms_.Symbol(at_, "if");
  const Form* less_ = forms_.Symbol(at_, "<");
  const Form* clause_ = forms_.Symbol(at_, "$clause");
};

}  // namespace

const Form* FlatCond(Forms& forms, Position at, FormSpan operands) {
  return CondWriter(forms, at, operands).Write();
}

const Form* FlatLet(Forms& forms, Position at, FormSpan operands) {
  // With no body, it is left to the library's rule for a malformed `let`.
  if (operands.size() % 2 == 0) return forms.List(at, {forms.Symbol(at, "let")});
  const Form* set = forms.Symbol(at, "set");
  FormList items{forms.Symbol(at, "do")};
  for (std::size_t i = 0; i + 1 < operands.size(); i += 2)
    items.push_back(forms.List(at, {set, operands[i], operands[i + 1]}));
  items.push_back(operands.back());
  return forms.List(at, std::move(items));
}

}  // namespace hh::compiler
