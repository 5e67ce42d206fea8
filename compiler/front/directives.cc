#include "compiler/front/directives.h"

#include <algorithm>
#include <cctype>

namespace hh::compiler {

bool IsDirectiveName(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte == '-';
  });
}

std::size_t Directives::Follow(std::size_t offset) {
  const std::string_view text = source_.text();
  offset = Apply(offset);
  while (!IsActive()) {
    NoteDropped(offset);
    offset = text.find_first_not_of(" \t\r\n", text.find_first_of("\r\n", offset));
    if (offset == std::string_view::npos) CheckAllClosed();
    offset = Apply(offset);
  }
  return offset;
}

void Directives::NoteDropped(std::size_t offset) {
  const std::string_view text = source_.text();
  const std::size_t found = text.find_first_of("(\r\n", offset);
  if (found == std::string_view::npos || text[found] != '(') return;
  const Conditional& dropping = *std::find_if(
      open_.rbegin(), open_.rend(), [](const Conditional& open) { return open.outer_is_active; });
  const std::string directive =
      std::string(WordAt(dropping.at.offset)) + " " + std::string(dropping.name);
  dropped_.push_back({text.find_first_not_of(" \t", offset),
                      dropping.in_else ? "#else of " + directive : directive});
}

void Directives::CheckAllClosed() const {
  if (!open_.empty()) throw CompileError(open_.back().at, "this conditional has no #endif");
}

bool Directives::IsActive() const {
  return open_.empty() ||
         (open_.back().outer_is_active && open_.back().holds != open_.back().in_else);
}

std::string_view Directives::WordAt(std::size_t offset) const {
  const std::string_view rest = source_.text().substr(offset);
  return rest.substr(0, rest.find_first_of(" \t\r\n();"));
}

std::size_t Directives::Apply(std::size_t offset) {
  const Position at{&source_, static_cast<std::uint32_t>(offset)};
  const std::string_view word = WordAt(offset);
  if (word == "#if" || word.starts_with("#elif") || word == "#elseif") {
    throw CompileError(at, "there is no " + std::string(word) + "; use #ifdef, #ifndef and #else");
  }
  if (word == "#else" || word == "#endif") {
    if (open_.empty()) throw CompileError(at, std::string(word) + " without #ifdef or #ifndef");
    if (word == "#endif") {
      open_.pop_back();
    } else if (open_.back().in_else) {
      throw CompileError(at, "a second #else for one conditional");
    } else {
      open_.back().in_else = true;
    }
    return offset + word.size();
  }
  if (word != "#define" && word != "#ifdef" && word != "#ifndef") return offset;

  const std::string_view text = source_.text();
  const std::size_t start =
      std::min(text.find_first_not_of(" \t", offset + word.size()), text.size());
  const std::string_view name = WordAt(start);
  if (IsActive() && !IsDirectiveName(name)) {
    throw CompileError(at, std::string(word) + " needs a name of letters, digits, '_' and '-'");
  }
  if (word != "#define") {
    open_.push_back({at, name, IsActive(), defines_.contains(name) == (word == "#ifdef")});
  } else if (IsActive()) {
    defines_.emplace(name);
  }
  return start + name.size();
}

}  // namespace hh::compiler
