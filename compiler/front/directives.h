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

  // `offset` is at the first thing on a line. If that is a directive, acts on it and returns where
  // reading goes on, past any dropped text. Otherwise returns `offset`.
  std::size_t Follow(std::size_t offset);

  void CheckAllClosed() const;

  struct DroppedLine {
    std::size_t offset;
    std::string directive;  // The one that drops it, such as `#ifdef HH_LINUX`.
  };
  // Those that `Follow` has passed over since the last call, if they hold a parenthesis.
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
