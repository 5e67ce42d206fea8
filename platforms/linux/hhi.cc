// The interpreter as a Linux command.
#include <argp.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "platforms/configs/linked.h"
#include "platforms/linux/waiting.h"
#include "vm/machine.h"
#include "vm/printer.h"
#include "vm/stream.h"

namespace hh {
namespace {

enum ExitStatus : std::uint8_t { kSuccess, kProgramFailed, kWrongInput, kToolFailed };

constexpr std::int32_t kFuelPerSlice = 1 << 24;
// On a workstation, throughput matters more than short pauses. This size still fits in the CPU's
// cache.
constexpr std::size_t kYoungBytes = std::size_t{512} << 10;
constexpr std::size_t kMaxStreams = 65536;

struct CommandLine {
  std::size_t heap_bytes = std::size_t{1} << 20;
  std::size_t stack_bytes = std::size_t{1} << 20;
  std::size_t streams = 256;
  const char* report = nullptr;
  const char* file = nullptr;
};

enum Option : int { kHeap = 256, kStack, kStreams, kReport };

std::size_t ParseCount(std::string_view text, std::size_t max_bytes, const char* message,
                       argp_state* state) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count > max_bytes) {
    argp_error(state, "%s, at most %zu", message, max_bytes);
  }
  return count;
}

error_t ParseOption(int key, char* argument, argp_state* state) {
  CommandLine& command = *static_cast<CommandLine*>(state->input);
  constexpr const char* kSizeMessage = "a size is a number of bytes";
  switch (key) {
    case kHeap:
      command.heap_bytes = ParseCount(argument, kMaxHeapBytes, kSizeMessage, state);
      return 0;
    case kStack:
      command.stack_bytes = ParseCount(argument, kMaxHeapBytes, kSizeMessage, state);
      return 0;
    case kStreams:
      command.streams = ParseCount(argument, kMaxStreams, "--streams takes a number", state);
      return 0;
    case kReport:
      command.report = argument;
      return 0;
    case ARGP_KEY_ARG:
      if (command.file != nullptr) return ARGP_ERR_UNKNOWN;
      command.file = argument;
      return 0;
    case ARGP_KEY_NO_ARGS:
      argp_error(state, "no image given");
      return 0;
    default:
      return ARGP_ERR_UNKNOWN;
  }
}

std::string ToString(Version version) {
  return std::to_string(version.major) + "." + std::to_string(version.minor) + "." +
         std::to_string(version.patch);
}

// This uses glibc's argp, although the other commands use CLI11. Linked statically for ARM, CLI11
// adds about 670 KB, and `hhi` would no longer fit in the BlueGiga's 1 MiB of flash.
CommandLine ParseCommandLine(int argc, char** argv) {
  constexpr std::array<argp_option, 5> kOptions{{
      {"heap", kHeap, "BYTES", 0, "The size of the heap (default: 1048576)", 0},
      {"stack", kStack, "BYTES", 0, "The size of the stack (default: 1048576)", 0},
      {"streams", kStreams, "N", 0, "How many streams may be open at once (default: 256)", 0},
      {"report", kReport, "FILE", 0, "Add a run-time error to FILE, not to standard error", 0},
      {},
  }};
  static const std::string kVersion = ToString(kConfiguration.version);
  argp_program_version = kVersion.c_str();
  argp_err_exit_status = kWrongInput;
  const argp parser{kOptions.data(), ParseOption, "FILE.hlo", "Runs Hedgehog byte code.",
                    nullptr,         nullptr,     nullptr};
  CommandLine command;
  argp_parse(&parser, argc, argv, 0, nullptr, &command);
  return command;
}

class StandardOutput final : public Host {
 public:
  bool Write(Bytes bytes) override {
    return std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size();
  }
  std::uint32_t Microseconds() override { return waiting::Microseconds(); }
};

// An uninitialised array. Linux maps its pages only when they are used, so a large heap does not
// slow down the start.
template <typename T>
class Buffer {
 public:
  explicit Buffer(std::size_t bytes)
      : size_(bytes / sizeof(T)), items_(std::make_unique_for_overwrite<T[]>(size_)) {}  // NOLINT

  std::span<T> span() const { return {items_.get(), size_}; }

 private:
  std::size_t size_;
  std::unique_ptr<T[]> items_;  // NOLINT(*-c-arrays)
};

ExitStatus ReportError(ExitStatus status, const char* file, std::string_view message) {
  std::fflush(stdout);
  std::fprintf(stderr, "hhi: %s: %s\n", file, std::string(message).c_str());
  return status;
}

std::string Describe(Refusal refusal, Bytes image) {
  std::string text(Explain(refusal).message);
  if (refusal == Refusal::kWrongVersion) {
    text += ": it needs " + ToString(ReadStamp(image).version) + ", and this is " +
            ToString(kConfiguration.version);
  }
  return text;
}

std::string DescribeFailure(const Machine& machine, Bytes image) {
  std::string text = "error: " + std::string(Explain(machine.error()).message) + " at code offset";
  std::array<std::uint32_t, 16> offsets{};
  for (const std::uint32_t offset : std::span(offsets).first(machine.Backtrace(offsets))) {
    text += " " + std::to_string(offset);
  }
  const Digits name(ShortChecksum(image), 16);
  return text + " of image " + std::string(name.bytes().begin(), name.bytes().end());
}

// Collects the operands of a failed instruction in hex, so that the report stays on one line.
class Operands final : public Writer {
 public:
  bool Write(Bytes bytes) override {
    for (const std::uint8_t byte : bytes.first(std::min<std::size_t>(bytes.size(), 200))) {
      hex += {static_cast<char>(DigitFor(byte / 16)), static_cast<char>(DigitFor(byte % 16))};
    }
    return hex.size() < 4000;
  }

  std::string hex;
};

ExitStatus Run(const CommandLine& command) {
  const Buffer<Word> storage(kMaxImageBytes);
  std::FILE* file = std::fopen(command.file, "rb");
  const std::size_t size =
      file == nullptr ? 0 : std::fread(storage.span().data(), 1, kMaxImageBytes, file);
  if (file == nullptr || std::ferror(file) != 0) {
    return ReportError(kWrongInput, command.file, std::strerror(errno));
  }
  std::fclose(file);

  const Bytes image(reinterpret_cast<const std::uint8_t*>(storage.span().data()), size);
  const Buffer<Value> stack(command.stack_bytes + command.streams * sizeof(Value));
  const Buffer<Stream> table(command.streams * sizeof(Stream));
  const Buffer<Word> heap(command.heap_bytes);
  StandardOutput output;
  Machine machine(kConfiguration, output, stack.span(), heap.span(), kYoungBytes);
  Streams streams(table.span());
  const Refusal refusal = machine.Attach(streams) ? machine.Load(image) : Refusal::kTooLarge;
  if (refusal != Refusal::kNone) {
    return ReportError(kWrongInput, command.file, Describe(refusal, image));
  }

  State state = State::kPaused;
  while ((state = machine.Run(kFuelPerSlice)) == State::kPaused) {
    if (machine.sleep_microseconds() == 0) continue;
    std::fflush(stdout);
    waiting::Doze(machine.sleep_microseconds());
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    return ReportError(kToolFailed, command.file, Explain(Error::kOutputFailed).message);
  }
  if (state == State::kFinished) return kSuccess;
  const std::string failure = DescribeFailure(machine, image);
  std::FILE* report = command.report == nullptr ? nullptr : std::fopen(command.report, "a");
  if (report == nullptr) return ReportError(kProgramFailed, command.file, failure);
  Operands operands;
  machine.PrintOperands(operands);
  std::fprintf(report, "%s;%s\n", failure.c_str(), operands.hex.c_str());
  std::fclose(report);
  return kProgramFailed;
}

}  // namespace
}  // namespace hh

int main(int argc, char** argv) {
  try {
    return hh::Run(hh::ParseCommandLine(argc, argv));
  } catch (const std::bad_alloc&) {
    std::fputs("hhi: this machine cannot give that much memory\n", stderr);
    return hh::kToolFailed;
  }
}
