// Source code as a tree of S-expressions, called forms. Forms are immutable, so macros can share
// them without copying.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/source.h"

namespace hh::compiler {

enum class FormKind : std::uint8_t { kInteger, kString, kSymbol, kList };

struct Form;
using FormList = std::vector<const Form*>;
using FormSpan = std::span<const Form* const>;

// The token `...` is kept as a symbol. The reader allows it only before a list's last symbol.
inline constexpr std::string_view kEllipsis = "...";

struct Form {
  bool IsSymbol() const { return kind == FormKind::kSymbol; }
  bool IsSymbol(std::string_view name) const { return IsSymbol() && text == name; }
  bool IsList() const { return kind == FormKind::kList; }
  bool StartsWith(std::string_view name) const {
    return !items.empty() && items[0]->IsSymbol(name);
  }
  bool HasEllipsis() const {
    return items.size() >= 2 && items[items.size() - 2]->IsSymbol(kEllipsis);
  }
  FormSpan From(std::size_t first) const { return FormSpan(items).subspan(first); }

  FormKind kind;
  Position at;
  std::int32_t number = 0;
  std::string_view text{};  // A symbol's name or a string's bytes.
  FormList items{};
  bool verbatim = false;  // If set, macros are not expanded in it.
  // Whether a symbol was written in the library. `at` cannot tell, because the result of a macro
  // gets the position where the macro is used.
  bool is_from_library = false;
  std::uint16_t depth = 0;
  std::uint32_t size = 1;  // Of the tree. A shared form counts each time, up to 2^30.
};

// Owns forms and their text.
class Forms {
 public:
  const Form* Integer(Position at, std::int32_t number);
  const Form* String(Position at, std::string bytes);
  const Form* Symbol(Position at, std::string name);
  // Throws if the list would nest more than `kMaxNesting` deep.
  const Form* List(Position at, FormList items);
  const Form* Add(Form form);

  std::size_t count() const { return forms_.size(); }

 private:
  std::deque<Form> forms_;
  std::deque<std::string> texts_;
};

[[noreturn]] void FailTooDeep(Position at);

}  // namespace hh::compiler
