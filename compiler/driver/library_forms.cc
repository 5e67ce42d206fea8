// The release gate uses this tool to see whether a library file has really changed. It prints the
// file's forms without comments, layout or tests, for every combination of the names that the
// file's `#ifdef` and `#ifndef` directives test.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "compiler/front/reader.h"

namespace hh::compiler {
namespace {

constexpr std::size_t kMaxNames = 12;

// It may also pick up a word from a comment. That is harmless, and only repeats some combinations.
Defines TestedNames(std::string_view text) {
  Defines names;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if ((word == "#ifdef" || word == "#ifndef") && words >> word) {
      names.insert(word.substr(0, word.find(';')));
    }
  }
  if (names.size() <= kMaxNames) return names;
  throw CompileError("a library file asks about more than " + std::to_string(kMaxNames) + " names");
}

void Print(const Form& form, std::ostream& out) {
  out << '(' << static_cast<int>(form.kind) << ' ' << form.number << std::quoted(form.text);
  for (const Form* item : form.items) Print(*item, out);
  out << ')';
}

std::string FormsUnder(const Source& source, const Defines& given) {
  Defines defines = given;
  Forms forms;
  std::string warnings;
  std::ostringstream out;
  for (const Form* form : Read(source, defines, forms, warnings)) {
    if (!form->StartsWith("def-test") && !form->StartsWith("def-error-test") &&
        !form->StartsWith("def-output-test")) {
      Print(*form, out);
    }
  }
  for (const std::string& name : defines) {
    if (!given.contains(name)) out << " #define " << name;
  }
  return out.str();
}

// Prints the forms with and without each name in turn. A name that makes no difference is not
// printed, so adding a directive around tests does not count as a change.
std::string FormsUnderAll(const Source& source, Defines undecided, Defines given) {
  if (undecided.empty()) return FormsUnder(source, given);
  const std::string name = undecided.extract(undecided.begin()).value();
  const std::string without = FormsUnderAll(source, undecided, given);
  given.insert(name);
  const std::string with = FormsUnderAll(source, undecided, given);
  return with == without ? with
                         : "#ifdef " + name + "\n" + with + "\n#else\n" + without + "\n#endif\n";
}

}  // namespace
}  // namespace hh::compiler

int main(int argc, char** argv) {
  using namespace hh::compiler;
  try {
    std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
    if (!file) throw CompileError("expected one file to read");
    const Source source(argv[1], std::string(std::istreambuf_iterator<char>(file), {}), true);
    std::cout << FormsUnderAll(source, TestedNames(source.text()), {}) << std::flush;
    return std::cout ? 0 : 3;
  } catch (const std::exception& error) {
    std::cerr << error.what();
    return 2;
  }
}
