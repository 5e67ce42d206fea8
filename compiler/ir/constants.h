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
  // Comes first, because symbols must lie in the order of their names.
  void AddSymbolsOf(FormSpan quoted);
  Word Quote(const Form& form);
  // A function that captures nothing.
  Word Closure(std::uint32_t lambda);
  // Copies a heap that holds no garbage. Returns what its field `root` has become.
  Word CopyFromHeap(std::span<const Word> heap, Word root);

  std::size_t bytes() const { return words_.size() * sizeof(Word); }
  const Word* words() const { return words_.data(); }
  const Word* Object(Word reference) const { return &words_[IndexOf(reference)]; }
  // Of a string, symbol or box.
  std::string_view Text(Word reference) const {
    return {reinterpret_cast<const char*>(Object(reference) + 1), LengthOf(*Object(reference))};
  }

  // Calls `visit` with `root` and each reference that it leads to, going on where that returns
  // true.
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
