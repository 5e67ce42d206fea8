// The optional group of hash and ciphers.
#pragma once

#include <array>

#include "vm/builtin.h"
#include "vm/bytes.h"

// clang-format off
#define HH_CRYPTO_BUILTINS(X)                 \
  X("crypto-hash",    "s",    Hash)           \
  X("crypto-cipher",  "sas",  Cipher)         \
  X("crypto-encrypt", "ssss", EncryptWithTag) \
  X("crypto-decrypt", "ssss", DecryptWithTag)
// clang-format on

namespace hh::builtins {

HH_CRYPTO_BUILTINS(HH_BUILTIN_PROTOTYPE)
// Makes the result the SHA-256 of `text`, which may lie in the heap.
Error GiveHash(Context& context, Bytes text);
inline constexpr std::array kCrypto{HH_CRYPTO_BUILTINS(HH_BUILTIN_DECLARATION)};

}  // namespace hh::builtins
