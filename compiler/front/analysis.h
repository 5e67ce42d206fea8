// The third pass: checks the expanded forms and resolves their names.
#pragma once

#include "compiler/front/expander.h"
#include "compiler/front/predefined_names.h"
#include "compiler/ir/program.h"

namespace hh::compiler {

// Unknown names and missing builtins are left as faults of their units. Other errors are thrown.
// A test build marks the milestones of vm/milestone.h.
void Analyse(const Expanded& expanded, const PredefinedNames& predefined, bool is_test_build,
             Program& program);

}  // namespace hh::compiler
