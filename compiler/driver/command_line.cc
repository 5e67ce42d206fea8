#include "compiler/driver/command_line.h"

#include <argp.h>

#include <array>
#include <sstream>
#include <string_view>

#include "compiler/driver/embedded.h"

namespace hh::compiler {
namespace {

using Mode = CommandLine::Mode;

enum LongOption : int {
  kBoard = 256,
  kBrief,
  kConfig,
  kTarget,
  kLibrary,
  kGrant,
  kInspect,
  kNames,
  kProbes,
  kThreads,
  kPasses,
  kRom,
  kTests,
  kLibraryTests,
  kPrograms
};

constexpr std::array<argp_option, 22> kOptions{{
    {nullptr, 'D', "NAME", 0, "Define NAME for #ifdef", 0},
    {nullptr, 'g', nullptr, 0, "Also write OUT.hlo.lines, for backtraces; with -S, show the source",
     0},
    {nullptr, 'O', "0|2|s", 0, "Do not optimise; optimise (the default); or favour size", 0},
    {"passes", kPasses, "A,B", 0, "Optimise with only these passes", 0},
    {"rom", kRom, nullptr, 0, "The image will run from flash: precompute large values too", 0},
    {nullptr, 'o', "OUT.hlo", 0, "Where to write (default: the last FILE's name, with .hlo)", 0},
    {nullptr, 'S', nullptr, 0, "Print the instructions and write nothing", 0},
    {"threads", kThreads, nullptr, 0, "Print the bound on each thread's state and write nothing",
     0},
    {"probes", kProbes, nullptr, 0, "Do not optimise, and add probes for the profiling firmware",
     0},
    {"names", kNames, nullptr, 0, "List the names that a program can use, as JSON", 0},
    {"board", kBoard, "B", 0, "The board (default: host)", 0},
    {"config", kConfig, "C", 0, "The configuration (default: full)", 0},
    {"target", kTarget, "FILE.json", 0, "A target's description, in place of board and config", 0},
    {"grant", kGrant, "A,B", 0, "Refuse what a guest with these grants could not use", 0},
    {"library", kLibrary, "DIR", 0, "Read the library's files from DIR", 0},
    {"inspect", kInspect, nullptr, 0, "Say what each FILE, an image, needs", 0},
    {nullptr, 0, nullptr, 0, "Write a suite of test cases, as JSON, to the file given by -o:", 1},
    {"tests", kTests, nullptr, 0, "The tests in the FILEs", 1},
    {"library-tests", kLibraryTests, nullptr, 0, "The tests in these files of the library", 1},
    {"programs", kPrograms, nullptr, 0, "Each FILE on its own, which must print its .out", 1},
    {"brief", kBrief, nullptr, 0, "With those, leave out the lines of the library's other files",
     1},
    {},
}};

error_t ParseOption(int key, char* argument, argp_state* state) {
  CommandLine& command = *static_cast<CommandLine*>(state->input);
  const std::string_view value = argument == nullptr ? "" : argument;
  switch (key) {
    case 'D':
      if (!IsDirectiveName(value)) argp_error(state, "-D needs letters, digits, '_' and '-'");
      command.defines.emplace(value);
      break;
    case 'O':
      if (value != "0" && value != "2" && value != "s")
        argp_error(state, "the levels are -O0, -O2 and -Os");
      command.passes = value == "0"   ? Passes{}
                       : value == "s" ? Passes::ForSize()
                                      : Passes::ForSpeed();
      command.has_named_passes = false;
      break;
    case kGrant: {
      std::istringstream list{std::string(value)};
      std::vector<std::string>& words = command.grant ? *command.grant : command.grant.emplace();
      for (std::string word; std::getline(list, word, ',');) words.push_back(word);
      break;
    }
    case kPasses:
      if (!Passes::Named(value)) argp_error(state, "the passes are %s", Passes::kNames);
      command.passes = Passes::Named(value).value_or(Passes{});
      command.has_named_passes = true;
      break;
      // clang-format off
    case 'g':           command.line_table = true;          break;
    case 'o':           command.output = value;             break;
    case 'S':           command.mode = Mode::kListing;      break;
    case kBoard:        command.board = value;              break;
    case kConfig:       command.config = value;             break;
    case kTarget:       command.target_file = value;        break;
    case kLibrary:      command.library_folder = value;     break;
    case kBrief:        command.is_brief = true;            break;
    case kRom:          command.in_rom = true;              break;
    case kInspect:      command.mode = Mode::kInspection;   break;
    case kProbes:       command.has_probes = true;          break;
    case kNames:        command.mode = Mode::kNames;        break;
    case kThreads:      command.mode = Mode::kThreads;      break;
    case kTests:        command.mode = Mode::kTests;        break;
    case kLibraryTests: command.mode = Mode::kLibraryTests; break;
    case kPrograms:     command.mode = Mode::kPrograms;     break;
    case ARGP_KEY_ARG:  command.files.emplace_back(value);  break;
    // clang-format on
    case ARGP_KEY_END:
      if (command.files.empty() && command.mode != Mode::kNames)
        argp_error(state, "no source file given");
      if (command.mode >= Mode::kTests && command.output.empty()) {
        argp_error(state, "a suite needs -o");
      }
      break;
    default:
      return ARGP_ERR_UNKNOWN;
  }
  return 0;
}

}  // namespace

CommandLine CommandLine::Parse(int argc, char** argv) {
  argp_program_version = kCompilerVersion;
  argp_err_exit_status = kExitWrongInput;
  const argp parser{
      kOptions.data(), ParseOption, "FILE.hl...", "Compiles Hedgehog Lisp to byte code.",
      nullptr,         nullptr,     nullptr};
  CommandLine command;
  argp_parse(&parser, argc, argv, 0, nullptr, &command);
  command.passes.in_rom = command.in_rom;
  // A test is for the target to run, and evaluation would run most of it here.
  if (command.mode >= Mode::kTests && !command.has_named_passes) command.passes.evaluation = false;
  return command;
}

}  // namespace hh::compiler
