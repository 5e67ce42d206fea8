// A replacement for libFuzzer's `main`. It runs the fuzz target once on each file on the command
// line.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <span>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  for (const char* path : std::span(argv, argc).subspan(1)) {
    std::ifstream file(path, std::ios::binary);
    if (!file) return 2;
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    std::cerr << path << "\n";
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
  return argc > 1 ? 0 : 2;
}
