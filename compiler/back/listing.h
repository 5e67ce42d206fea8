// The disassembler, for `hhc -S`.
#pragma once

#include <string>

#include "compiler/back/linker.h"

namespace hh::compiler {

std::string Disassemble(const LinkedImage& image, bool with_source = false);

}  // namespace hh::compiler
