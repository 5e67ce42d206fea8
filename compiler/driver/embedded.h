// What the build puts into `hhc`.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace hh::compiler {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

// In the order of reading.
std::span<const EmbeddedFile> LibraryFiles();
// The description of each board and configuration, at paths that end in BOARD/CONFIG.json.
std::span<const EmbeddedFile> TargetFiles();

extern const char* const kCompilerVersion;
extern const std::uint16_t kCompilerLetter;

}  // namespace hh::compiler
