#include "compiler/back/constant_pool.h"

#include <algorithm>

#include "compiler/ir/limits.h"
#include "vm/image.h"

namespace hh::compiler {

void AppendNumber(std::vector<std::uint8_t>& bytes, std::size_t size, std::uint32_t number,
                  std::endian order) {
  for (std::size_t i = 0; i < size; ++i) {
    bytes.push_back(number >> 8 * (order == std::endian::little ? i : size - 1 - i));
  }
}

void ConstantPool::Add(Position at, Word constant) {
  constants_.Walk(constant, [&](Word reference) {
    if (!places_.emplace(reference, 0).second) return false;
    words_ += ShapeOf(*constants_.Object(reference)).words;
    if ((kTextsIndex + words_) * sizeof(Word) <= kMaxConstantBytes) return true;
    throw CompileError(at, "the program's constants take more than " +
                               std::to_string(kMaxConstantBytes) + " bytes");
  });
}

void ConstantPool::LayOut(const std::function<std::uint32_t(std::uint32_t)>& number_of) {
  const auto append = [&](Word word) { AppendNumber(bytes_, sizeof(Word), word, byte_order_); };
  std::map<std::string, std::uint32_t> texts;
  for (const Kind kind : {Kind::kSymbol, Kind::kString, Kind::kBox}) {
    for (auto& [reference, place] : places_) {
      if (KindOf(reference) != kind) continue;
      std::vector<std::uint8_t> box;
      if (kind == Kind::kBox)
        AppendNumber(box, sizeof(Word), constants_.Object(reference)[1], byte_order_);
      const std::string text = kind == Kind::kBox ? std::string(box.begin(), box.end())
                                                  : std::string(constants_.Text(reference));
      const auto [entry, is_new] = texts.emplace(text, end_index());
      place = entry->second;
      if (!is_new) continue;
      append(Header(Layout::kBytes, text.size()));
      bytes_.insert(bytes_.end(), text.begin(), text.end());
      bytes_.resize((bytes_.size() + sizeof(Word) - 1) / sizeof(Word) * sizeof(Word));
    }
  }
  structures_index_ = end_index();
  for (auto& [reference, place] : places_) {
    if (place != 0) continue;
    place = end_index();
    const Word* object = constants_.Object(reference);
    for (std::uint32_t i = 0; i < ShapeOf(*object).words; ++i) {
      const bool is_function = i == 1 && KindOf(reference) == Kind::kFunction;
      append(is_function ? number_of(object[i] >> 1) << 1 : Relocate(object[i]));
    }
  }
}

Word ConstantPool::Relocate(Word field) const {
  const auto found = places_.find(field);
  return found == places_.end() ? field : Reference(KindOf(field), found->second);
}

std::uint32_t ConstantPool::end_index() const { return kTextsIndex + bytes_.size() / sizeof(Word); }

}  // namespace hh::compiler
