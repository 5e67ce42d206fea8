// Lists the names that a program can use without defining them, for the reference manual.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/front/expander.h"
#include "compiler/front/predefined_names.h"
#include "compiler/ir/program.h"

namespace hh::compiler {

struct PublicName {
  std::string_view name;
  std::string_view kind;
  Position at{};             // In the library, if it is defined there.
  bool is_available = true;  // On this target.
};

// Call it after analysis and before lifting.
std::vector<PublicName> PublicNames(const Expanded& expanded, const Program& program,
                                    const PredefinedNames& predefined);

}  // namespace hh::compiler
