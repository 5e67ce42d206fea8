// Source files, places in them, and the errors that point at those places.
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

// With no source, it stands for code that the compiler made up.
struct Position {
  const Source* source = nullptr;
  std::uint32_t offset = 0;
  const Position* inlined_at = nullptr;  // The call that this code has replaced.
  const Form* macro = nullptr;       // The name of a program's macro, placed where that wrote this.
  const Lambda* function = nullptr;  // As written. Analysis fills it in.

  std::size_t line() const { return source->LineAt(offset); }
  std::size_t column() const;    // From 1, in UTF-8 characters.
  std::string ToString() const;  // file:line:column

  friend bool operator==(const Position&, const Position&) = default;
};

// Whether the program wrote it, and not the library or the compiler.
inline bool IsInProgram(Position at) { return at.source != nullptr && !at.source->is_library(); }

// "file:line:column: severity: message", then the source line and a caret.
std::string FormatDiagnostic(Position at, std::string_view severity, std::string_view message);

// `what` is the whole text for the user.
class CompileError : public std::runtime_error {
 public:
  explicit CompileError(std::string_view message) : CompileError({}, message) {}
  CompileError(Position at, std::string_view message)
      : std::runtime_error(FormatDiagnostic(at, "error", message)) {}
};

// `text` in quotes for a message: shortened if long, with control bytes made visible.
std::string Quoted(std::string_view text);

}  // namespace hh::compiler
