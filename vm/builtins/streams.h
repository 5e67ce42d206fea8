// The optional group of builtins that read, write, seek and close any kind of stream. It includes
// string streams, which need no device.
#pragma once

#include <array>

#include "vm/builtin.h"

// clang-format off
#define HH_STREAM_BUILTINS(X)                                                                     \
  X("$stream-read",    "ai",  ReadStream)                                                         \
  X("$stream-write",   "asi", WriteStream)                                                        \
  X("$stream-seek",    "aii", SeekStream)                                                         \
  X("$stream-ready?",  "aa",  IsStreamReady)                                                      \
  X("$stream-close",   "a",   CloseStream)                                                        \
  X("$stream-failure", "",    StreamFailure)                                                      \
  X("open-string",     "s",   OpenString,                                                         \
    "(open-string S): a stream that holds the bytes of S and stands at their start. Writing "     \
    "replaces them and goes on past their end; S itself never changes.")
// clang-format on

namespace hh::builtins {

HH_STREAM_BUILTINS(HH_BUILTIN_PROTOTYPE)
inline constexpr std::array kStreams{HH_STREAM_BUILTINS(
    HH_BUILTIN_DECLARATION) Declaration::Feature("HH_STREAMS", "The target has streams.")};

}  // namespace hh::builtins
