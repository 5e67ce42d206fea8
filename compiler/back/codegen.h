// Code generation: chooses the instructions for one function.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/back/assembler.h"
#include "compiler/back/constant_pool.h"
#include "compiler/ir/limits.h"
#include "compiler/ir/program.h"

namespace hh::compiler {

// Numbers things in the order of their first use.
template <typename Key>
class Numbering {
 public:
  explicit Numbering(std::string_view plural) : plural_(plural) {}

  std::uint32_t NumberOf(const Key& key, Position at) {
    const auto [entry, is_new] = numbers_.emplace(key, keys_.size());
    if (is_new) keys_.push_back(key);
    if (keys_.size() <= kMaxNumbered) return entry->second;
    throw CompileError(at, "more than " + std::to_string(kMaxNumbered) + " " + plural_);
  }

  const std::vector<Key>& keys() const { return keys_; }

 private:
  std::string plural_;
  std::unordered_map<Key, std::uint32_t> numbers_;
  std::vector<Key> keys_;
};

// What the functions of one image share.
struct ImageTables {
  ConstantPool constants;
  bool marks_panics;
  // The constant for each function that is used as a value and captures nothing.
  std::unordered_map<const Lambda*, Word> closures{};
  Numbering<const Lambda*> functions{"functions"};
  Numbering<const Global*> globals{"globals"};
  Numbering<std::string_view> tags{"exception tags"};
};

Assembler GenerateTopLevel(std::span<Lambda* const> statements, ImageTables& tables);
Assembler GenerateFunction(const Lambda& lambda, ImageTables& tables);

}  // namespace hh::compiler
