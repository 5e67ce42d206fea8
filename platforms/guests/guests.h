// Guests: programs that an application runs beside itself. stdlib/tasks/guest.hl has the public
// names.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "vm/builtin.h"

// clang-format off
#define HH_GUEST_BUILTINS(X)                                                          \
  X("$guest-load",    "assiiii", Load)                                                \
  X("$guest-step",    "aa",      Step)                                                \
  X("granted-stream", "i",       GrantedStream,                                       \
    "(granted-stream N): in a guest, stream N of those that its host has granted, counted from 0.")
// clang-format on

namespace hh::guests {

HH_GUEST_BUILTINS(HH_BUILTIN_PROTOTYPE)
inline constexpr std::array kGroup{HH_GUEST_BUILTINS(HH_BUILTIN_DECLARATION) Declaration::Feature(
    "HH_GUESTS", "The board can run guests.")};

// The grant `basics` consists of these builtins and the pure ones. None of them can affect anything
// outside the guest.
inline constexpr auto kBasicBuiltins =
    std::to_array<std::string_view>({"panic",          "gc",
                                     "available-mem",  "hedgehog-version",
                                     "$count-check",   "$throw-stream",
                                     "$clock",         "$sleep",
                                     "crypto-hash",    "crypto-cipher",
                                     "crypto-encrypt", "crypto-decrypt",
                                     "$stream-read",   "$stream-write",
                                     "$stream-seek",   "$stream-ready?",
                                     "$stream-close",  "$stream-failure",
                                     "open-string",    "granted-stream"});

}  // namespace hh::guests

// A board that runs guests implements these. `TakeGuestMemory` returns memory that is aligned for
// any type, or null if not enough is free.
namespace hh::drivers {
void* TakeGuestMemory(std::size_t bytes);
void ReturnGuestMemory(void* memory);
}  // namespace hh::drivers
