#include "compiler/front/reader.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "compiler/ir/limits.h"

namespace hh::compiler {
namespace {

constexpr std::string_view kDecimal = "0123456789";
constexpr std::string_view kOctal = "01234567";
constexpr std::string_view kHex = "0123456789abcdefABCDEF";

// The escapes that strings and characters share.
std::optional<char> Unescape(char letter) {
  constexpr std::string_view kLetters = "abtnvfr\\";
  constexpr std::string_view kBytes = "\a\b\t\n\v\f\r\\";
  const std::size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? std::nullopt : std::optional(kBytes[index]);
}

std::string_view Leading(std::string_view text, std::string_view digits) {
  return text.substr(0, text.find_first_not_of(digits));
}

template <typename Number>
std::optional<Number> Parse(std::string_view digits, int base) {
  Number number = 0;
  const bool fits = std::from_chars(digits.begin(), digits.end(), number, base).ec == std::errc();
  return fits ? std::optional(number) : std::nullopt;
}

// What may directly follow a number or a character.
constexpr std::string_view kAfterNumber = " \t\r\n();";

bool IsAllOf(std::string_view text, std::string_view digits) {
  return !text.empty() && Leading(text, digits).size() == text.size();
}

bool HasHexPrefix(std::string_view token) {
  return token.starts_with("0x") || token.starts_with("0X");
}

bool IsUnsignedNumber(std::string_view token) {
  if (HasHexPrefix(token)) return IsAllOf(token.substr(2), kHex);
  return IsAllOf(token, token.starts_with('0') ? kOctal : kDecimal);
}

// Returns advice for the error message. `token` starts with a digit.
std::string WhyNotANumber(std::string_view token) {
  if (HasHexPrefix(token)) return "0x must be followed by hex digits and nothing else";
  const std::string_view digits = Leading(token, kDecimal);
  const std::string_view after = token.substr(digits.size());
  if (after.empty()) return "a leading 0 means octal, which has no digit 8 or 9; drop the 0";
  const char next = after.front();
  const auto is_followed_by = [&](std::string_view bytes) {
    return after.size() > 1 && bytes.find(after[1]) != std::string_view::npos;
  };
  if (next == '.') return "there are only integers; count in a smaller unit";
  if ((next == 'e' || next == 'E') && is_followed_by("+-0123456789"))
    return "there are no exponents; write out the digits";
  if ((next == '_' || next == ',' || next == '\'') && is_followed_by(kDecimal))
    return "digits cannot be grouped; leave out the separator";
  if (digits == "0" && std::string_view("bBoO").find(next) != std::string_view::npos)
    return "the bases are decimal, hex as in 0x1F, and octal as in 017";
  return "a number takes no unit or suffix, and a name cannot start with a digit";
}

class Reader {
 public:
  Reader(const Source& source, Defines& defines, Forms& forms, std::string& warnings)
      : source_(source), directives_(source, defines), forms_(forms), warnings_(warnings) {}

  FormList ReadAll() {
    if (rest().starts_with("\xFF\xFE") || rest().starts_with("\xFE\xFF")) {
      throw CompileError(here(), "this file is UTF-16; save it as UTF-8");
    }
    FormList all;
    while (SkipToToken()) all.push_back(NotEllipsis(ReadForm(0)));
    directives_.CheckAllClosed();
    return all;
  }

 private:
  std::string_view rest() const { return source_.text().substr(offset_); }
  Position here() const { return {&source_, static_cast<std::uint32_t>(offset_)}; }

  // Skips white space, comments and directives. Returns false at the end of the file.
  bool SkipToToken() {
    for (bool starts_line = offset_ == 0; !rest().empty();) {
      const char next = rest().front();
      if (next == ' ' || next == '\t' || next == '\r' || next == '\n') {
        starts_line = starts_line || next == '\r' || next == '\n';
        ++offset_;
      } else if (next == ';') {
        offset_ += std::min(rest().find_first_of("\r\n"), rest().size());
      } else if (next == '#' && starts_line) {
        const std::size_t directive = std::exchange(offset_, directives_.Follow(offset_));
        if (offset_ == directive) return true;
        starts_line = false;
      } else {
        return true;
      }
    }
    return false;
  }

  static const Form* NotEllipsis(const Form* form) {
    if (!form->IsSymbol(kEllipsis)) return form;
    throw CompileError(form->at, "'...' may stand only before the last symbol of a list");
  }

  const Form* ReadForm(std::size_t depth) {
    if (depth > kMaxNesting) FailTooDeep(here());
    switch (rest().front()) {
      case '(':
        return ReadList(depth);
      case ')':
        throw CompileError(here(), "this ')' closes nothing");
      case '"':
        return ReadString();
      case '\'':
        return ReadCharacterOrQuote(depth);
      default:
        return kDecimal.find(rest().front()) != std::string_view::npos ? ReadNumber() : ReadWord();
    }
  }

  const Form* ReadList(std::size_t depth) {
    const Position at = here();
    ++offset_;
    FormList items;
    while (true) {
      if (!SkipToToken()) throw CompileError(at, "this '(' is never closed");
      if (rest().front() == ')') break;
      items.push_back(ReadForm(depth + 1));
    }
    ++offset_;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i + 2 != items.size() || !items.back()->IsSymbol()) NotEllipsis(items[i]);
    }
    return forms_.List(at, std::move(items));
  }

  const Form* ReadCharacterOrQuote(std::size_t depth) {
    const Position at = here();
    const std::string_view text = rest();
    if (text.size() >= 3 && text[1] != '\'' && text[1] != '\\' && text[2] == '\'') {
      return ReadCharacter(3, text[1]);
    }
    if (text.size() >= 4 && text[1] == '\\' && text[3] == '\'') {
      if (const std::optional<char> byte = text[2] == '0' ? '\0' : Unescape(text[2])) {
        return ReadCharacter(4, *byte);
      }
    }
    const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n()"));
    if (word.size() > 2 && word.ends_with('\'') && (word[1] == '\\' || (word[1] & 0x80) != 0)) {
      throw CompileError(at,
                         "a character is one byte or an escape such as '\\n'; write this one "
                         "as a number or a string");
    }
    ++offset_;
    if (!SkipToToken() || rest().front() == ')') {
      throw CompileError(at, "nothing follows this quote");
    }
    return forms_.List(at, {forms_.Symbol(at, "quote"), NotEllipsis(ReadForm(depth + 1))});
  }

  const Form* ReadCharacter(std::size_t length, char byte) {
    const Position at = here();
    const std::string_view written = rest().substr(1, length - 2);
    offset_ += length;
    if (!NumberToken().empty()) {
      throw CompileError(at, "the character " + Quoted(written) + " runs into " +
                                 Quoted(NumberToken()) + "; put a space between them");
    }
    return forms_.Integer(at, static_cast<unsigned char>(byte));
  }

  const Form* ReadString() {
    const Position at = here();
    std::string bytes;
    for (++offset_; !rest().starts_with('"');) {
      if (rest().empty() || rest() == "\\") throw CompileError(at, "this string is never closed");
      if (rest().starts_with("\r\n") && !std::exchange(warned_of_line_ends_, true)) {
        warnings_ +=
            FormatDiagnostic(at, "warning",
                             "this string spans lines that end in CR LF, and keeps both bytes; "
                             "write \\n or \\r\\n to say which is meant");
      }
      bytes += rest().front() == '\\' ? ReadEscape() : source_.text()[offset_++];
    }
    ++offset_;
    return forms_.String(at, std::move(bytes));
  }

  char ReadEscape() {
    const Position at = here();
    ++offset_;
    const char letter = rest().front();
    const bool is_hex = letter == 'x' || letter == 'X';
    const std::string_view digits =
        is_hex ? Leading(rest().substr(1), kHex) : Leading(rest().substr(0, 3), kOctal);
    if (!digits.empty()) {
      offset_ += digits.size() + (is_hex ? 1 : 0);
      const auto byte = Parse<std::uint8_t>(digits, is_hex ? 16 : 8);
      if (!byte) throw CompileError(at, "this escape is above 255");
      return static_cast<char>(*byte);
    }
    ++offset_;
    if (letter == '"' || letter == '\'') return letter;
    if (const std::optional<char> byte = Unescape(letter)) return *byte;
    throw CompileError(at, "unknown escape " + Quoted(std::string{'\\', letter}));
  }

  std::string_view NumberToken() const {
    return rest().substr(0, rest().find_first_of(kAfterNumber));
  }

  void CheckNumber(std::string_view token) const {
    const std::string_view magnitude = token.substr(token.starts_with('-') ? 1 : 0);
    if (IsUnsignedNumber(magnitude)) return;
    throw CompileError(here(), Quoted(token) + " is not a number: " + WhyNotANumber(magnitude));
  }

  const Form* ReadNumber() {
    const std::string_view token = NumberToken();
    CheckNumber(token);
    if (token.front() != '0') return ReadDecimal(token);
    const Position at = here();
    const bool is_hex = HasHexPrefix(token);
    const std::string_view digits = token.substr(is_hex ? 2 : 0);
    offset_ += token.size();
    const auto bits = Parse<std::uint32_t>(digits, is_hex ? 16 : 8);
    if (!bits) throw CompileError(at, "this number has more than 32 bits");
    return forms_.Integer(at, static_cast<std::int32_t>(*bits));
  }

  const Form* ReadDecimal(std::string_view token) {
    const Position at = here();
    offset_ += token.size();
    const auto number = Parse<std::int32_t>(token, 10);
    if (!number) throw CompileError(at, "this number is outside -2147483648..2147483647");
    return forms_.Integer(at, *number);
  }

  // Reads a symbol or a negative decimal. Octal and hex have no sign, so -017 is a symbol.
  const Form* ReadWord() {
    const Position at = here();
    const std::string_view word = rest().substr(0, rest().find_first_of(" \t\r\n()"));
    if (word.starts_with('-') && IsAllOf(word.substr(1, 1), kDecimal)) {
      CheckNumber(NumberToken());
      if (word[1] != '0') return ReadDecimal(NumberToken());
    }
    if (word[0] == '$' && !source_.is_library()) {
      throw CompileError(at, "a symbol cannot start with '$'");
    }
    offset_ += word.size();
    return forms_.Symbol(at, std::string(word));
  }

  const Source& source_;
  Directives directives_;
  Forms& forms_;
  std::string& warnings_;
  std::size_t offset_ = 0;
  bool warned_of_line_ends_ = false;
};

}  // namespace

FormList Read(const Source& source, Defines& defines, Forms& forms, std::string& warnings) {
  return Reader(source, defines, forms, warnings).ReadAll();
}

}  // namespace hh::compiler
