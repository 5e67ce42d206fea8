// Source files, positions in them, and the errors that point at those positions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace hh::compiler {

class Source {
 public:
  // Drops a leading UTF-8 byte order mark.
  Source(std::string name, std::string_view text, bool is_library);

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  bool is_library() const { return is_library_; }

  // Lines count from 1, and end at LF, CR LF or CR.
  std::size_t LineAt(std::size_t offset) const;
  std::size_t StartOfLine(std::size_t line) const { return line_starts_[line - 1]; }

 private:
  std::string name_;
  std::string text_;
  bool is_library_;
  std::vector<std::uint32_t> line_starts_;
};

struct Form;
struct Lambda;

// A place in a source file. `source` is null for code that the compiler generated.
struct Position {
  const Source* source = nullptr;
  std::uint32_t offset = 0;
  const Position* inlined_at = nullptr;  // If the code was inlined, the call that it replaced.
  // If one of the program's macros produced the code, a symbol with the macro's name. The symbol's
  // own position is that of the code in the macro's rule.
  const Form* macro = nullptr;
  // The function that the code was written in, even after inlining. `NameFunctions` sets it.
  const Lambda* function = nullptr;

  std::size_t line() const { return source->LineAt(offset); }
  std::size_t column() const;    // From 1, in UTF-8 characters.
  std::string ToString() const;  // file:line:column

  friend bool operator==(const Position&, const Position&) = default;
};

// Whether `at` is in one of the user's files, and not in the library or in generated code.
inline bool IsInProgram(Position at) { return at.source != nullptr && !at.source->is_library(); }

// Returns "file:line:column: severity: message", followed by the source line and a caret.
std::string FormatDiagnostic(Position at, std::string_view severity, std::string_view message);

// An error in the compiler's input. `what()` returns the complete text to show to the user.
class CompileError : public std::runtime_error {
 public:
  explicit CompileError(std::string_view message) : CompileError({}, message) {}
  CompileError(Position at, std::string_view message)
      : std::runtime_error(FormatDiagnostic(at, "error", message)) {}
};

// Returns `text` in quotes, for a message. Long text is shortened, and control bytes become '?'.
std::string Quoted(std::string_view text);

}  // namespace hh::compiler
