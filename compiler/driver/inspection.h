// `hhc --inspect`: says which interpreter and targets an image needs. The header's format never
// changes, so this works on an image from any release.
#pragma once

#include <string>
#include <string_view>

namespace hh::compiler {

// Throws `CompileError` if `image` is damaged. `name` is for that message.
std::string Inspect(std::string_view image, std::string_view name);

}  // namespace hh::compiler
