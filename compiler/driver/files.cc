#include "compiler/driver/files.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "compiler/ir/limits.h"
#include "compiler/ir/source.h"

namespace hh::compiler {
namespace {

[[noreturn]] void FailOnFile(std::string_view verb, const std::filesystem::path& path) {
  throw CompileError("cannot " + std::string(verb) + " " + path.string() + ": " +
                     std::strerror(errno));
}

}  // namespace

std::string ReadFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 65536> block; file;) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
    if (text.size() > kMaxSourceBytes) {
      throw CompileError(path.string() + " is over " + std::to_string(kMaxSourceBytes) + " bytes");
    }
  }
  if (!file.eof()) FailOnFile("read", path);
  return text;
}

void WriteFile(const std::filesystem::path& path, std::string_view bytes) {
  if (path.extension() == ".hl") {
    throw CompileError("will not write to " + path.string() + ", which is a source file's name");
  }
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) FailOnFile("write", path);
}

}  // namespace hh::compiler
