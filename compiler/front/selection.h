// Chooses the top-level forms that one image runs, and reports the deferred errors in the code that
// they use.
#pragma once

#include <vector>

#include "compiler/front/predefined_names.h"
#include "compiler/ir/program.h"

namespace hh::compiler {

class MissingBuiltin : public CompileError {
 public:
  MissingBuiltin(Position at, const std::string& message)
      : CompileError(at, message), reason(message) {}

  std::string reason;
};

// Throws for the first unknown name in the program's own files, whether or not an image reaches it.
void CheckAllNames(const Program& program, const PredefinedNames& predefined);

// Returns, in order: the library's globals that are needed, the program's statements (those above
// `test`, if there is one), and `test`. An unknown name is reported ahead of a missing builtin.
std::vector<Lambda*> SelectStatements(const Program& program, const PredefinedNames& predefined,
                                      const TopLevel* test);

}  // namespace hh::compiler
