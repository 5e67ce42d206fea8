// The data that the build embeds in `hhc`. rules/impl/embed.bzl generates the definitions.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace hh::compiler {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

// The files of the standard library, in the order in which they are read.
std::span<const EmbeddedFile> LibraryFiles();
// The description of each board and configuration, at paths that end in BOARD/CONFIG.json.
std::span<const EmbeddedFile> TargetFiles();

extern const char* const kCompilerVersion;
extern const std::uint16_t kCompilerLetter;

}  // namespace hh::compiler
