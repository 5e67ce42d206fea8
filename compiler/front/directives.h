// Conditional compilation: `#define`, `#ifdef`, `#ifndef`, `#else` and `#endif`.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/ir/source.h"

namespace hh::compiler {

using Defines = std::set<std::string, std::less<>>;

bool IsDirectiveName(std::string_view name);

// The directives of one file.
class Directives {
 public:
  Directives(const Source& source, Defines& defines) : source_(source), defines_(defines) {}

  // `offset` is at the first token of a line. If that is a directive, this obeys it and returns the
  // offset at which reading continues, after any text that a false condition drops. Otherwise it
  // returns `offset`.
  std::size_t Follow(std::size_t offset);

  void CheckAllClosed() const;

  struct DroppedLine {
    std::size_t offset;
    std::string directive;  // The directive that drops it, such as `#ifdef HH_LINUX`.
  };
  // Returns the lines with a '(' that `Follow` has dropped since the last call. They may hold
  // tests.
  std::vector<DroppedLine> TakeDroppedLines() { return std::exchange(dropped_, {}); }

 private:
  struct Conditional {
    Position at;
    std::string_view name;
    bool outer_is_active;
    bool holds;
    bool in_else = false;
  };

  bool IsActive() const;
  void NoteDropped(std::size_t offset);
  std::size_t Apply(std::size_t offset);
  std::string_view WordAt(std::size_t offset) const;

  const Source& source_;
  Defines& defines_;
  std::vector<Conditional> open_;
  std::vector<DroppedLine> dropped_;
};

}  // namespace hh::compiler
