// The third pass: checks the expanded forms and resolves their names.
#pragma once

#include "compiler/front/expander.h"
#include "compiler/front/predefined_names.h"
#include "compiler/ir/program.h"

namespace hh::compiler {

// Unknown names and missing builtins are recorded in `TopLevel::deferred_errors`. All other errors
// are thrown. A test build gets calls that report the milestones of vm/milestone.h.
void Analyse(const Expanded& expanded, const PredefinedNames& predefined, bool is_test_build,
             Program& program);

}  // namespace hh::compiler
