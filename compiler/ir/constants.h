// Every constant of a program, laid out as in an image, so that the VM's own builtins can work on
// them at compile time. An object points only at those before it. A closure holds its `Lambda::id`.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/ir/form.h"
#include "vm/value.h"

namespace hh::compiler {

class Constants {
 public:
  // Adds every symbol in `quoted`. Call it before anything else: the VM compares symbols by
  // address, so they must lie in the order of their names.
  void AddSymbolsOf(FormSpan quoted);
  Word Quote(const Form& form);
  // Returns the constant for a function that captures nothing.
  Word Closure(std::uint32_t lambda);
  // Appends the objects of `heap`, which must hold no garbage. Returns `root`, adjusted to point at
  // the copy.
  Word CopyFromHeap(std::span<const Word> heap, Word root);

  std::size_t bytes() const { return words_.size() * sizeof(Word); }
  const Word* words() const { return words_.data(); }
  const Word* Object(Word reference) const { return &words_[IndexOf(reference)]; }
  // Returns the bytes of a string, a symbol or a boxed integer.
  std::string_view Text(Word reference) const {
    return {reinterpret_cast<const char*>(Object(reference) + 1), LengthOf(*Object(reference))};
  }

  // Calls `visit` for `root` and for each reference that can be reached from it. An object's fields
  // are followed only if `visit` returns true for the object.
  void Walk(Word root, auto visit) const {
    for (std::vector<Word> pending{root}; !pending.empty();) {
      const Word word = pending.back();
      pending.pop_back();
      if (KindOf(word) == Kind::kInt || KindOf(word) == Kind::kSpecial || !visit(word)) continue;
      const Word* object = Object(word);
      const Shape shape = ShapeOf(*object);
      pending.insert(pending.end(), object + shape.first_field, object + shape.words);
    }
  }

 private:
  Word AddText(Kind kind, std::string_view bytes);
  Word AddPair(Kind kind, Word first, Word second);

  std::vector<Word> words_{0};  // A reference to word 0 would count as false.
  std::map<std::string, std::uint32_t, std::less<>> texts_;
  std::map<std::pair<Word, Word>, std::uint32_t> pairs_;
  std::unordered_map<const Form*, Word> lists_;
};

}  // namespace hh::compiler
