#include "compiler/driver/other_targets.h"

#include <algorithm>
#include <set>

#include "compiler/driver/embedded.h"
#include "compiler/driver/target_description.h"

namespace hh::compiler {

std::vector<Position> TestsOfNoTarget(const Compilation& compilation,
                                      std::span<const Source> sources, const Defines& defines) {
  std::vector<Position> left_out;
  for (const WrittenTest& test : compilation.written_tests()) {
    if (!test.left_out_by.empty()) left_out.push_back(test.at);
  }
  for (const EmbeddedFile& file : TargetFiles()) {
    if (left_out.empty()) break;
    const Target target = ParseTarget(file.text, file.path);
    Defines all = TestBuildDefines(target, defines);
    std::set<std::string_view> test_macros;
    // The prelude defines a name for each Unix constant that the target has.
    WrittenTests(Source("", Prelude(target), true), all, test_macros);
    std::set<std::pair<const Source*, std::uint32_t>> kept;
    for (const Source& source : sources) {
      for (const WrittenTest& test : WrittenTests(source, all, test_macros)) {
        if (test.left_out_by.empty()) kept.emplace(&source, test.at.offset);
      }
    }
    std::erase_if(left_out, [&](Position at) { return kept.contains({at.source, at.offset}); });
  }
  return left_out;
}

void CheckUnixNames(const Compilation& compilation, std::span<const Source> library) {
  FormList unknown = compilation.absent_unix_names();
  for (const EmbeddedFile& file : TargetFiles()) {
    if (unknown.empty()) return;
    if (file.text.find("HH_UNIX_CALLS") == std::string_view::npos) continue;
    const Target target = ParseTarget(file.text, file.path);
    Options options;
    options.passes = {};
    options.lists_names = true;
    const Compilation other(library, target, options);
    std::set<std::string_view> known;
    for (const PublicName& name : other.names()) known.insert(name.name);
    std::erase_if(unknown, [&](const Form* name) { return known.contains(name->text); });
  }
  if (!unknown.empty())
    throw CompileError(unknown[0]->at, "unknown name " + Quoted(unknown[0]->text));
}

}  // namespace hh::compiler
