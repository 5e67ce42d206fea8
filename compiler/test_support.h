// Compiles and runs source text in the test's own process.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/back/listing.h"
#include "compiler/driver/compilation.h"
#include "compiler/driver/embedded.h"
#include "compiler/driver/target_description.h"
#include "compiler/front/reader.h"
#include "platforms/configs/linked.h"
#include "vm/test_image.h"

namespace hh::compiler::testing {

inline Target TargetNamed(std::string_view name) {
  static std::map<std::string_view, Target> parsed;
  for (const auto& [path, text] : TargetFiles()) {
    if (!path.ends_with(std::string(name) + ".json")) continue;
    if (!parsed.contains(path)) parsed.emplace(path, ParseTarget(text, path));
    return parsed.at(path);
  }
  throw std::invalid_argument(std::string(name));
}

// Returns what the image prints, followed by '!' and the name of its error if it fails.
inline std::string RunImage(const std::vector<std::uint8_t>& image, std::size_t stack_slots,
                            std::size_t heap_words) {
  hh::testing::TestMachine test(stack_slots, heap_words, kConfiguration);
  if (const Refusal refusal = test.Load(image); refusal != Refusal::kNone) {
    return "refused: " + std::string(Explain(refusal).name);
  }
  if (test.RunToEnd() == State::kFinished) return test.output;
  return test.output + "!" + std::string(Explain(test.machine.error()).name);
}

// Replaces each test by its line ends, so that line numbers stay the same. A test is kept if a
// directive is in it or directly follows it.
inline Source WithoutTests(const Source& source, Defines defines) {
  Forms forms;
  std::string warnings;
  const FormList all = Read(source, defines, forms, warnings);
  std::string text(source.text());
  std::size_t end = text.size();
  for (auto it = all.rbegin(); it != all.rend(); end = (*it++)->at.offset) {
    const Form& form = **it;
    const std::string written = text.substr(form.at.offset, end - form.at.offset);
    const bool is_test = !form.items.empty() && TestForms().contains(form.items[0]->text);
    if (!is_test || written.find("\n#") != std::string::npos) continue;
    text.replace(form.at.offset, written.size(), std::count(written.begin(), written.end(), '\n'),
                 '\n');
  }
  return {source.name(), text, source.is_library()};
}

// The library's own tests are over half of its text, and every program here would read them.
inline const std::vector<Source>& LibraryWithoutTests() {
  static const std::vector<Source> library = [] {
    const Defines defines = TestBuildDefines(TargetNamed("host/full"), {});
    std::vector<Source> sources;
    for (const auto& [path, text] : LibraryFiles()) {
      sources.push_back(WithoutTests({std::string(path), text, true}, defines));
    }
    return sources;
  }();
  return library;
}

class TestProgram {
 public:
  explicit TestProgram(std::string_view text, const Options& options = {},
                       Target target = TargetNamed("host/full"))
      : sources_(WithLibrary(text)),
        target_(std::move(target)),
        compilation_(sources_, target_, options) {}

  Compilation& compilation() const { return compilation_; }
  std::vector<std::uint8_t> Image() const { return compilation_.Link().bytes; }
  std::string Listing() const { return Disassemble(compilation_.Link()); }

  std::string Run(std::size_t stack_slots = 1 << 17) const {
    return RunImage(Image(), stack_slots, 1 << 18);
  }

 private:
  static std::vector<Source> WithLibrary(std::string_view text) {
    std::vector<Source> sources = LibraryWithoutTests();
    sources.emplace_back("t.hl", text, false);
    return sources;
  }

  std::vector<Source> sources_;
  Target target_;
  mutable Compilation compilation_;
};

inline Options With(const Passes& passes) {
  Options options;
  options.passes = passes;
  return options;
}

// Runs the program with and without optimisation. Returns its output, or both if they differ.
inline std::string Output(std::string_view text) {
  const std::string plain = TestProgram(text, With({})).Run();
  const std::string optimised = TestProgram(text, With(Passes::ForSize())).Run();
  return plain == optimised ? plain : "unoptimised: " + plain + "; optimised: " + optimised;
}

// Returns the whole error message, or an empty string if the program compiles.
inline std::string ErrorIn(std::string_view text, const Options& options = {}) {
  try {
    const TestProgram program(text, options);
    program.Image();
    for (const TopLevel* test : program.compilation().Tests()) program.compilation().Link(test);
    return "";
  } catch (const CompileError& error) {
    return error.what();
  }
}

// `piece` many times over, with each `#` in it replaced by 0, 1, 2 and so on.
inline std::string Repeat(std::string_view piece, std::size_t times) {
  std::string text;
  for (std::size_t i = 0; i < times; ++i) {
    for (const char letter : piece) text += letter == '#' ? std::to_string(i) : std::string{letter};
  }
  return text;
}

}  // namespace hh::compiler::testing
