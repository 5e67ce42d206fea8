// A builtin is a C++ function that byte code calls through the `Builtin` instruction. Builtins are
// declared in groups: a group is an array of `Declaration`s, and a configuration is a list of
// groups. Declarations exist only at compile time. Firmware holds just the compact `Builtin` table
// that `MakeBuiltinTable` derives from them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "vm/error.h"
#include "vm/value.h"

namespace hh {

struct Context;

// Points at a builtin's first argument on the VM's stack. The last argument is the top of the
// stack. This is a plain pointer because passing a span would cost flash in every builtin.
//
// A garbage collection moves objects and updates the arguments in place, so read them again after
// anything that allocates, such as `Context::Reserve`. A builtin that cannot get memory returns
// `Error::kOutOfMemory`, which the program can catch.
using Arguments = Value*;
using BuiltinFunction = Error (*)(Context&, Arguments);

struct Declaration {
  enum class Sort : std::uint8_t { kBuiltin, kConstant, kFeature };

  static constexpr Declaration Constant(std::string_view name, std::int64_t value,
                                        std::string_view doc) {
    return {name, "", nullptr, doc, Sort::kConstant, static_cast<std::int32_t>(value)};
  }
  // Declares a name that programs can test with `#ifdef`.
  static constexpr Declaration Feature(std::string_view name, std::string_view doc) {
    return {name, "", nullptr, doc, Sort::kFeature};
  }

  constexpr bool is_builtin() const { return sort == Sort::kBuiltin; }
  constexpr bool variadic() const { return parameters.ends_with('*'); }
  constexpr std::size_t required() const { return parameters.size() - (variadic() ? 2 : 0); }

  std::string_view name;
  // One letter for each parameter's type: `i`nteger, `s`tring, s`y`mbol, `n`ode or `a`ny. A final
  // `*` repeats the last letter zero or more times. The VM checks the types before the call. It
  // stores only four letters, so the fourth also applies to all later arguments.
  std::string_view parameters;
  BuiltinFunction function;
  std::string_view doc{};  // For the reference manual.
  Sort sort = Sort::kBuiltin;
  std::int32_t value = 0;
};

// The part of a declaration that the VM needs at run time: the function and its argument types.
struct Builtin {
  static constexpr std::uint16_t kAnyKind = static_cast<std::uint16_t>(Kind::kBox);

  Builtin() = default;
  explicit constexpr Builtin(const Declaration& declared)
      : function(declared.function),
        required(static_cast<std::uint8_t>(declared.required())),
        variadic(declared.variadic()) {
    std::uint16_t kind = kAnyKind;
    for (std::size_t i = 0; i < 4; ++i) {
      if (i < required + (variadic ? 1U : 0U)) kind = KindFor(declared.parameters[i]);
      kinds |= kind << (4 * i);
    }
  }

  constexpr bool Takes(std::size_t count) const {
    return variadic ? count >= required : count == required;
  }

  constexpr bool Accepts(std::span<const Value> arguments) const {
    std::uint32_t pending = kinds;
    for (const Value argument : arguments) {
      if (pending == 0xFFFF) break;  // The remaining arguments may be of any kind.
      const std::uint32_t kind = pending & kKindMask;
      if (kind != kAnyKind && kind != argument.high()) return false;
      pending = pending >> 4 | (pending & 0xF000);
    }
    return true;
  }

  BuiltinFunction function = nullptr;
  std::uint16_t kinds = 0;  // The `Kind` of each of the first four parameters, in four bits each.
  std::uint8_t required = 0;
  bool variadic = false;

 private:
  static constexpr std::uint16_t KindFor(char letter) {
    constexpr std::array kKinds{Kind::kInt, Kind::kString, Kind::kSymbol, Kind::kNode, Kind::kBox};
    return static_cast<std::uint16_t>(kKinds.at(std::string_view("isyna").find(letter)));
  }
};

template <std::size_t... Sizes>
constexpr auto JoinGroups(const std::array<Declaration, Sizes>&... groups) {
  std::array<Declaration, (Sizes + ...)> all{};
  std::size_t count = 0;
  for (const auto group : {std::span<const Declaration>(groups)...}) {
    for (const Declaration& declared : group) all[count++] = declared;
  }
  return all;
}

template <const auto& kDeclarations>
constexpr auto MakeBuiltinTable() {
  constexpr std::size_t kCount = [] {
    std::size_t count = 0;
    for (const Declaration& declared : kDeclarations) count += declared.is_builtin() ? 1 : 0;
    return count;
  }();
  static_assert(kCount <= 256, "a builtin's number must fit in one byte");
  std::array<Builtin, kCount> table{};
  std::size_t count = 0;
  for (const Declaration& declared : kDeclarations) {
    if (declared.is_builtin()) table[count++] = Builtin(declared);
  }
  return table;
}

}  // namespace hh

// These expand a table of `X(name, parameters, Function, doc)` rows into function prototypes and
// into declarations. vm/builtins/core.h is an example.
#define HH_BUILTIN_PROTOTYPE(name, parameters, function, ...) \
  ::hh::Error function(::hh::Context&, ::hh::Arguments);
#define HH_BUILTIN_DECLARATION(...) ::hh::Declaration{__VA_ARGS__},
