// `hhc --inspect`: what an image needs. The header is permanent, so any version's image will do.
#pragma once

#include <string>
#include <string_view>

namespace hh::compiler {

// Throws `CompileError` if `image` is damaged. `name` is for that message.
std::string Inspect(std::string_view image, std::string_view name);

}  // namespace hh::compiler
