#include "compiler/ir/source.h"

#include <algorithm>
#include <utility>

namespace hh::compiler {
namespace {

constexpr std::size_t kContextBytes = 80;

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

std::string Visible(std::string_view text) {
  std::string shown(text);
  for (char& byte : shown) {
    if (byte != '\t' && (static_cast<unsigned char>(byte) < ' ' || byte == '\x7f')) byte = '?';
  }
  return shown;
}

}  // namespace

Source::Source(std::string name, std::string_view text, bool is_library)
    : name_(std::move(name)),
      text_(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text),
      is_library_(is_library),
      line_starts_{0} {
  for (std::uint32_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n')) {
      line_starts_.push_back(i + 1);
    }
  }
}

std::size_t Source::LineAt(std::size_t offset) const {
  return std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin();
}

std::size_t Position::column() const {
  const std::string_view text = source->text();
  return 1 + std::count_if(text.begin() + source->StartOfLine(line()), text.begin() + offset,
                           StartsCharacter);
}

std::string Position::ToString() const {
  return source->name() + ":" + std::to_string(line()) + ":" + std::to_string(column());
}

std::string FormatDiagnostic(Position at, std::string_view severity, std::string_view message) {
  const std::string headline = std::string(severity) + ": " + std::string(message) + "\n";
  if (at.source == nullptr) return "hhc: " + headline;

  const std::string_view text = at.source->text();
  std::string_view before = text.substr(0, at.offset).substr(at.source->StartOfLine(at.line()));
  before.remove_prefix(before.size() - std::min(before.size(), kContextBytes));
  std::string_view after = text.substr(at.offset, kContextBytes);
  after = after.substr(0, after.find_first_of("\r\n"));

  std::string indent;
  for (const char byte : before) {
    if (StartsCharacter(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return at.ToString() + ": " + headline + "  " + Visible(before) + Visible(after) + "\n  " +
         indent + "^\n";
}

std::string Quoted(std::string_view text) {
  return "'" + Visible(text.substr(0, kContextBytes)) +
         (text.size() > kContextBytes ? "...'" : "'");
}

}  // namespace hh::compiler
