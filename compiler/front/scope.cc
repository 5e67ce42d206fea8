#include "compiler/front/scope.h"

namespace hh::compiler {

void Scope::DeclareFunction(const Form& name, TopLevel& top_level) {
  TopLevelName& entry = (top_level.origin == Origin::kProgram ? program_ : library_)[name.text];
  if (entry.function != nullptr) entry.clashes_with = entry.function->lambda;
  entry.function = &top_level;
}

Global*& Scope::GlobalNamed(std::string_view name, bool in_library) {
  return (in_library ? library_ : program_)[name].global;
}

void Scope::Bind(std::string_view name, Binding binding) {
  locals_[name].push_back(binding);
  bound_.push_back(name);
}

void Scope::UnbindTo(std::size_t mark) {
  for (; bound_.size() > mark; bound_.pop_back()) locals_[bound_.back()].pop_back();
}

Binding Scope::Find(const Form& name, UseSite from) const {
  if (const auto local = locals_.find(name.text);
      local != locals_.end() && !local->second.empty()) {
    return local->second.back();
  }
  bool set_later = false;
  for (const NameTable* level : {from.in_library ? &library_ : &program_, &library_}) {
    const auto found = level->find(name.text);
    if (found == level->end()) continue;
    const auto& [function, clashes_with, global] = found->second;
    if (clashes_with != nullptr) {
      throw CompileError(function->lambda->at, Quoted(name.text) + " is already defined at " +
                                                   clashes_with->at.ToString() +
                                                   ", and is used at " + name.at.ToString());
    }
    if (global != nullptr && (from.in_function || global->is_set)) {
      return {.global = global, .top_level = global->initializer};
    }
    if (function != nullptr) return {.lambda = function->lambda, .top_level = function};
    set_later = true;
  }
  if (set_later) throw CompileError(name.at, Quoted(name.text) + " is used above its first set");
  return {};
}

const TopLevel* Scope::LibraryFunction(std::string_view name) const {
  const auto found = library_.find(name);
  return found == library_.end() ? nullptr : found->second.function;
}

}  // namespace hh::compiler
