#include "compiler/front/written_tests.h"

#include <algorithm>
#include <set>
#include <utility>

namespace hh::compiler {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kEndsOfWords = " \t\r\n()";

// Unlike the reader it accepts any text, since what a directive drops need not be Lisp.
class Scanner {
 public:
  Scanner(const Source& source, Defines& defines, std::set<std::string_view>& test_macros)
      : source_(source),
        text_(source.text()),
        directives_(source, defines),
        test_macros_(test_macros) {}

  std::vector<WrittenTest> Run() {
    std::size_t line_end = 0;
    for (std::size_t offset = Past(kBlanks, 0); offset < text_.size();) {
      const bool starts_line = offset >= line_end;
      if (starts_line) line_end = UpTo("\r\n", offset);
      std::size_t next = starts_line ? directives_.Follow(offset) : offset;
      if (next == offset) {
        next = ScanToken(offset, text_.size(), "");
      } else {
        for (const auto& [line, directive] : directives_.TakeDroppedLines())
          ScanLine(line, directive);
      }
      if (next > line_end) line_end = UpTo("\r\n", next);
      offset = Past(kBlanks, next);
    }
    return std::move(found_);
  }

 private:
  std::size_t Past(std::string_view bytes, std::size_t offset) const {
    return std::min(text_.find_first_not_of(bytes, offset), text_.size());
  }
  std::size_t UpTo(std::string_view bytes, std::size_t offset) const {
    return std::min(text_.find_first_of(bytes, offset), text_.size());
  }

  void ScanLine(std::size_t offset, const std::string& left_out_by) {
    const std::size_t end = UpTo("\r\n", offset);
    while (offset < end) offset = Past(kBlanks, ScanToken(offset, end, left_out_by));
  }

  // Returns where the token ends.
  std::size_t ScanToken(std::size_t offset, std::size_t end, const std::string& left_out_by) {
    switch (text_[offset]) {
      case '(':
        NoteIfTest(offset, left_out_by);
        return offset + 1;
      case ')':
        return offset + 1;
      case ';':
        return UpTo("\r\n", offset);
      case '"':
        return ScanString(offset, end);
      case '\'':
        return offset + (text_.substr(offset + 1, 2).ends_with('\'') ? 3 : 1);
      default:
        return UpTo(kEndsOfWords, offset);
    }
  }

  // A test at the very start of a line inside a string still counts, since a stray quote is the
  // likely reason that it is there.
  std::size_t ScanString(std::size_t offset, std::size_t end) {
    for (++offset; offset < end && text_[offset] != '"'; ++offset) {
      if (text_[offset] == '(' && (text_[offset - 1] == '\n' || text_[offset - 1] == '\r'))
        NoteIfTest(offset, "");
      if (text_[offset] == '\\') ++offset;
    }
    return offset + 1;
  }

  // Returns the word at or after `offset`, and moves `offset` past it.
  std::string_view NextWord(std::size_t& offset) const {
    offset = Past(kBlanks, offset);
    while (text_.substr(offset).starts_with(';')) offset = Past(kBlanks, UpTo("\r\n", offset));
    const std::size_t start = std::exchange(offset, UpTo(kEndsOfWords, offset));
    return text_.substr(start, offset - start);
  }

  void NoteIfTest(std::size_t parenthesis, const std::string& left_out_by) {
    std::size_t offset = parenthesis + 1;
    const std::string_view form = NextWord(offset);
    if (form == "def-syntax") {
      pattern_ = Past(kBlanks, offset);
      offset = std::min(pattern_ + 1, text_.size());
      macro_ = NextWord(offset);
    }
    if (parenthesis == pattern_ || !(TestForms().contains(form) || test_macros_.contains(form)))
      return;
    std::string_view name = NextWord(offset);
    const bool is_computed =
        name.starts_with('?') || name == kEllipsis || text_.substr(offset).starts_with("(##");
    if (is_computed && !macro_.empty()) test_macros_.insert(macro_);
    if (name.empty() && test_macros_.contains(form)) name = form;
    if (is_computed || name.empty()) return;
    found_.push_back(
        {{&source_, static_cast<std::uint32_t>(parenthesis)}, form, name, left_out_by});
  }

  const Source& source_;
  std::string_view text_;
  Directives directives_;
  std::set<std::string_view>& test_macros_;
  std::string_view macro_;                        // The macro that was defined last.
  std::size_t pattern_ = std::string_view::npos;  // Where the pattern of `macro_` starts.
  std::vector<WrittenTest> found_;
};

}  // namespace

std::vector<WrittenTest> WrittenTests(const Source& source, Defines& defines,
                                      std::set<std::string_view>& test_macros) {
  return Scanner(source, defines, test_macros).Run();
}

void CheckNoTestIsLost(std::span<const WrittenTest> written, const Expanded& expanded) {
  using Place = std::pair<const Source*, std::uint32_t>;
  std::set<Place> lost;
  for (const WrittenTest& test : written) lost.emplace(test.at.source, test.at.offset);
  // A test that a macro produces has the position of the macro's use, so it is matched by name.
  std::set<std::string_view> made_by_macros;
  for (const TopLevelForm& top : expanded.forms) {
    if (top.test && lost.erase({top.form->at.source, top.form->at.offset}) == 0)
      made_by_macros.insert(top.test->name);
  }
  for (const WrittenTest& test : written) {
    if (!TestForms().contains(test.form)) continue;
    if (!test.left_out_by.empty() || !lost.contains({test.at.source, test.at.offset}) ||
        made_by_macros.contains(test.name) || expanded.redefined_test_forms.contains(test.form)) {
      continue;
    }
    throw CompileError(test.at, "the test " + Quoted(test.name) +
                                    " is not at the top level, so it would never run; is a "
                                    "parenthesis or a quote misplaced above it?");
  }
}

}  // namespace hh::compiler
