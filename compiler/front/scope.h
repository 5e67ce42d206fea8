// Name lookup. A name is looked for among the locals in scope, then at the program's top level, and
// then at the library's.
#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/ir/program.h"

namespace hh::compiler {

// Exactly one of `variable`, `lambda` and `global` is set, or none if the name is unknown.
struct Binding {
  bool IsKnown() const { return variable != nullptr || lambda != nullptr || global != nullptr; }

  Variable* variable = nullptr;
  Lambda* lambda = nullptr;
  Global* global = nullptr;
  const TopLevel* top_level = nullptr;  // For a top-level name, the form that defines it.
  const Form* name = nullptr;  // For a local, its name in the `set`, to warn if it is unused.
};

class Scope {
 public:
  struct UseSite {
    bool in_library;
    bool in_function;  // A function sees a global before the top level has set it.
  };

  void DeclareFunction(const Form& name, TopLevel& top_level);
  Global*& GlobalNamed(std::string_view name, bool in_library);

  void Bind(std::string_view name, Binding binding);
  std::size_t Mark() const { return bound_.size(); }
  void UnbindTo(std::size_t mark);
  const std::vector<std::string_view>& locals() const { return bound_; }

  // Throws if `name` is that of a function defined twice, or of a global used above its `set`.
  Binding Find(const Form& name, UseSite from) const;
  const TopLevel* LibraryFunction(std::string_view name) const;

 private:
  struct TopLevelName {
    TopLevel* function = nullptr;
    const Lambda* clashes_with = nullptr;
    Global* global = nullptr;
  };
  using NameTable = std::unordered_map<std::string_view, TopLevelName>;

  std::unordered_map<std::string_view, std::vector<Binding>> locals_;
  std::vector<std::string_view> bound_;
  NameTable program_;
  NameTable library_;
};

}  // namespace hh::compiler
