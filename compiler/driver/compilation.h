// One program taken through the passes. Any number of images can then be linked from it: the
// program itself, or each of its tests.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "compiler/back/linker.h"
#include "compiler/front/directives.h"
#include "compiler/front/predefined_names.h"
#include "compiler/front/probes.h"
#include "compiler/front/public_names.h"
#include "compiler/front/written_tests.h"
#include "compiler/ir/program.h"
#include "compiler/ir/source.h"
#include "compiler/ir/target.h"
#include "compiler/optimiser/optimiser.h"
#include "compiler/threads/threads.h"

namespace hh::compiler {

struct Options {
  Defines defines;
  Passes passes = Passes::ForSpeed();
  std::uint16_t letter = 0;
  bool has_probes = false;
  bool lists_names = false;
  // Says which files' tests to compile. Setting it makes this a test build, which defines `DEBUG`.
  std::function<bool(const Source&)> wants_tests;
};

// Returns the names that `#ifdef` sees at the start of a test build. `given` are those from `-D`.
Defines TestBuildDefines(const Target& target, Defines given);

class Compilation {
 public:
  // The library's files come first in `sources`. `sources` and `target` must outlive this object.
  // Throws `CompileError`.
  Compilation(std::span<const Source> sources, const Target& target, const Options& options);
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  const std::string& warnings() const { return warnings_; }
  const std::vector<ThreadState>& threads() const { return threads_; }
  const std::vector<Probe>& probes() const { return probes_; }
  const std::vector<PublicName>& names() const { return names_; }
  const std::vector<WrittenTest>& written_tests() const { return written_tests_; }
  const FormList& absent_unix_names() const { return program_.absent_unix_names; }
  // Throws if two tests have the same name.
  std::vector<const TopLevel*> Tests() const;
  // Throws `CompileError`, which may be a `MissingBuiltin`.
  LinkedImage Link(const TopLevel* test = nullptr);

 private:
  PredefinedNames predefined_;
  std::uint16_t letter_;
  Source prelude_;
  Forms forms_;
  Program program_;
  std::vector<ThreadState> threads_;
  std::vector<Probe> probes_;
  std::vector<PublicName> names_;
  std::vector<WrittenTest> written_tests_;
  std::string warnings_;
};

}  // namespace hh::compiler
