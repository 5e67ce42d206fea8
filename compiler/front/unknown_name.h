// The error message for a name that is not defined.
#pragma once

#include <string>

#include "compiler/front/predefined_names.h"
#include "compiler/ir/program.h"

namespace hh::compiler {

// Suggests a similar name, if one is in scope.
std::string DescribeUnknown(const DeferredError& error, const Program& program,
                            const PredefinedNames& predefined);

}  // namespace hh::compiler
