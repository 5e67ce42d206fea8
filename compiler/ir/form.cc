#include "compiler/ir/form.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/limits.h"

namespace hh::compiler {

const Form* Forms::Add(Form form) { return &forms_.emplace_back(std::move(form)); }

const Form* Forms::Integer(Position at, std::int32_t number) {
  return Add({.kind = FormKind::kInteger, .at = at, .number = number});
}

const Form* Forms::String(Position at, std::string bytes) {
  return Add({.kind = FormKind::kString, .at = at, .text = texts_.emplace_back(std::move(bytes))});
}

const Form* Forms::Symbol(Position at, std::string name) {
  return Add({.kind = FormKind::kSymbol,
              .at = at,
              .text = texts_.emplace_back(std::move(name)),
              .is_from_library = !IsInProgram(at)});
}

const Form* Forms::List(Position at, FormList items) {
  constexpr std::uint32_t kSaturated = 1U << 30;
  Form list{.kind = FormKind::kList, .at = at, .items = std::move(items), .depth = 1};
  for (const Form* item : list.items) {
    list.depth = std::max<std::uint16_t>(list.depth, item->depth + 1);
    list.size = std::min(list.size + item->size, kSaturated);
  }
  if (list.depth > kMaxNesting) FailTooDeep(at);
  return Add(std::move(list));
}

void FailTooDeep(Position at) {
  throw CompileError(at, "forms nest more than " + std::to_string(kMaxNesting) + " deep");
}

}  // namespace hh::compiler
