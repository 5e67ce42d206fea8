// Reads and writes whole files. Both functions throw `CompileError` if they fail.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hh::compiler {

std::string ReadFile(const std::filesystem::path& path);
// Refuses a name that ends in .hl, so that a mistyped command cannot overwrite a source file.
void WriteFile(const std::filesystem::path& path, std::string_view bytes);

}  // namespace hh::compiler
