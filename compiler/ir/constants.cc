#include "compiler/ir/constants.h"

#include <cstring>
#include <set>
#include <unordered_set>

namespace hh::compiler {

void Constants::AddSymbolsOf(FormSpan quoted) {
  std::set<std::string_view> names;
  std::unordered_set<const Form*> seen;
  for (FormList pending(quoted.begin(), quoted.end()); !pending.empty();) {
    const Form* form = pending.back();
    pending.pop_back();
    if (form->IsSymbol()) names.insert(form->text);
    if (form->IsList() && seen.insert(form).second)
      pending.insert(pending.end(), form->items.begin(), form->items.end());
  }
  for (const std::string_view name : names) AddText(Kind::kSymbol, name);
}

Word Constants::Quote(const Form& form) {
  if (form.kind == FormKind::kInteger) {
    if (FitsInField(form.number)) return SmallInt(form.number);
    return AddText(Kind::kBox, {reinterpret_cast<const char*>(&form.number), sizeof(Word)});
  }
  if (!form.IsList()) return AddText(form.IsSymbol() ? Kind::kSymbol : Kind::kString, form.text);
  if (const auto known = lists_.find(&form); known != lists_.end()) return known->second;
  Word list = kNilWord;
  for (std::size_t i = form.items.size(); i-- > 0;)
    list = AddPair(Kind::kPair, Quote(*form.items[i]), list);
  return lists_[&form] = list;
}

Word Constants::Closure(std::uint32_t lambda) {
  return AddPair(Kind::kFunction, Header(Layout::kClosure, 1),
                 SmallInt(static_cast<std::int32_t>(lambda)));
}

Word Constants::CopyFromHeap(std::span<const Word> heap, Word root) {
  const auto start = static_cast<std::uint32_t>(words_.size());
  const auto moved = [start](Word field) {
    return PointsIntoHeap(field) ? Reference(KindOf(field), start + IndexOf(field)) : field;
  };
  words_.insert(words_.end(), heap.begin(), heap.end());
  for (std::size_t index = start; index < words_.size();) {
    const Shape shape = ShapeOf(words_[index]);
    for (std::size_t i = shape.first_field; i < shape.words; ++i)
      words_[index + i] = moved(words_[index + i]);
    index += shape.words;
  }
  return moved(root);
}

// The kind is in the reference, so a string and a symbol with the same bytes share them.
Word Constants::AddText(Kind kind, std::string_view bytes) {
  const auto [entry, is_new] = texts_.emplace(bytes, words_.size());
  if (is_new) {
    words_.resize(words_.size() + WordsForBytes(bytes.size()));
    words_[entry->second] = Header(Layout::kBytes, bytes.size());
    if (!bytes.empty()) std::memcpy(&words_[entry->second + 1], bytes.data(), bytes.size());
  }
  return Reference(kind, entry->second);
}

Word Constants::AddPair(Kind kind, Word first, Word second) {
  const auto [entry, is_new] = pairs_.emplace(std::pair(first, second), words_.size());
  if (is_new) words_.insert(words_.end(), {first, second});
  return Reference(kind, entry->second);
}

}  // namespace hh::compiler
