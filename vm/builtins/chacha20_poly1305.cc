// ChaCha20-Poly1305, the authenticated cipher of RFC 8439. To avoid timing leaks, no branch and no
// memory address depends on the key or on the text.
#include <algorithm>
#include <bit>

#include "vm/builtins/crypto.h"
#include "vm/context.h"

namespace hh::builtins {
namespace {

constexpr std::size_t kKeyBytes = 32;
constexpr std::size_t kNonceBytes = 12;
constexpr std::size_t kTagBytes = 16;

using Tag = std::array<std::uint8_t, kTagBytes>;

class ChaCha20 {
 public:
  using KeyStream = std::array<std::uint8_t, 64>;

  ChaCha20(Bytes key, Bytes nonce) {
    for (std::size_t i = 0; i < kKeyBytes / 4; ++i) state_[4 + i] = Read32(&key[4 * i]);
    for (std::size_t i = 0; i < kNonceBytes / 4; ++i) state_[13 + i] = Read32(&nonce[4 * i]);
  }

  void MakeBlock(std::uint32_t counter, KeyStream& stream) {
    state_[12] = counter;
    Words words = state_;
    for (std::size_t round = 0; round < 20; ++round) {
      const std::size_t diagonal = round % 2;  // Even rounds mix columns, and odd ones diagonals.
      for (std::size_t i = 0; i < 4; ++i) {
        QuarterRound(words[i], words[4 + (i + diagonal) % 4], words[8 + (i + 2 * diagonal) % 4],
                     words[12 + (i + 3 * diagonal) % 4]);
      }
    }
    for (std::size_t i = 0; i < words.size(); ++i)
      WriteLittle(&stream[4 * i], 4, words[i] + state_[i]);
  }

  // Encrypts or decrypts, which are the same operation. The key stream starts at block 1, because
  // block 0 provides the key for Poly1305.
  void Apply(Bytes text, std::uint8_t* output) {
    KeyStream stream{};
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (at % stream.size() == 0) MakeBlock(1 + at / stream.size(), stream);
      output[at] = text[at] ^ stream[at % stream.size()];
    }
  }

 private:
  using Words = std::array<std::uint32_t, 16>;

  static void QuarterRound(std::uint32_t& a, std::uint32_t& b, std::uint32_t& c, std::uint32_t& d) {
    d = std::rotl(d ^ (a += b), 16);
    b = std::rotl(b ^ (c += d), 12);
    d = std::rotl(d ^ (a += b), 8);
    b = std::rotl(b ^ (c += d), 7);
  }

  Words state_{0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
};

// Numbers modulo 2^130 - 5 are stored as ten limbs of 13 bits, so that each product fits in 32
// bits. A Cortex-M0 has no wider multiply instruction, and the run time of libgcc's 64-bit
// multiplication depends on the values.
class Poly1305 {
 public:
  explicit Poly1305(Bytes key) : key_(key) {
    Number r{};
    for (std::size_t i = 0; i < kTagBytes; ++i)
      r[i] = key[i] & (i % 4 == 3 ? 0x0F : i % 4 == 0 && i > 0 ? 0xFC : 0xFF);
    for (std::size_t i = 0; i < kLimbs; ++i) r_[i] = Limb(r, i);
  }

  // Pads `bytes` with zeros to whole blocks.
  void Add(Bytes bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += kTagBytes) {
      Number block{};
      for (std::size_t i = 0; i < std::min(kTagBytes, bytes.size() - at); ++i)
        block[i] = bytes[at + i];
      block[kTagBytes] = 1;
      for (std::size_t i = 0; i < kLimbs; ++i) sum_[i] += Limb(block, i);
      MultiplyByR();
    }
  }

  Tag Finish() const {
    // The sum is at least the modulus if adding 5 carries into bit 130. Below that bit, subtracting
    // the modulus is the same as adding 5.
    std::uint32_t carry = 5;
    for (const std::uint32_t limb : sum_) carry = (carry + limb) >> kLimbBits;
    std::uint32_t pending = 5 * carry;
    Tag tag{};
    for (std::size_t i = 0, limb = 0; i < tag.size(); ++i, pending >>= 8) {
      if (limb * kLimbBits < 8 * i + 8) {
        pending += sum_[limb] << (limb * kLimbBits - 8 * i);
        ++limb;
      }
      pending += key_[kTagBytes + i];
      tag[i] = static_cast<std::uint8_t>(pending);
    }
    return tag;
  }

 private:
  static constexpr std::size_t kLimbs = 10;
  static constexpr std::size_t kLimbBits = 13;
  static constexpr std::uint32_t kLimbMask = (1U << kLimbBits) - 1;
  using Number = std::array<std::uint8_t, kTagBytes + 1>;
  using Limbs = std::array<std::uint32_t, kLimbs>;

  static std::uint32_t Limb(const Number& number, std::size_t index) {
    const std::size_t bit = index * kLimbBits;
    return Read24(&number[bit / 8]) >> bit % 8 & kLimbMask;
  }

  // Multiplies the sum by r. Since 2^130 is 5 modulo 2^130 - 5, any overflow past bit 130 is
  // multiplied by 5 and added at bit 0.
  void MultiplyByR() {
    const Limbs factor = sum_;
    std::uint64_t carry = 0;
    for (std::size_t i = 0; i < kLimbs; ++i, carry >>= kLimbBits) {
      for (std::size_t j = 0; j < kLimbs; ++j) {
        const std::uint32_t product = factor[j] * (j <= i ? r_[i - j] : 5 * r_[kLimbs + i - j]);
        carry += product;
      }
      sum_[i] = carry & kLimbMask;
    }
    sum_[0] += 5 * static_cast<std::uint32_t>(carry);
    sum_[1] += sum_[0] >> kLimbBits;
    sum_[0] &= kLimbMask;
  }

  Bytes key_;
  Limbs r_{};
  Limbs sum_{};
};

Tag TagOf(ChaCha20& cipher, Bytes associated, Bytes cipher_text) {
  ChaCha20::KeyStream key{};
  cipher.MakeBlock(0, key);
  std::array<std::uint8_t, 16> lengths{};
  WriteLittle(lengths.data(), 4, associated.size());
  WriteLittle(&lengths[8], 4, cipher_text.size());
  Poly1305 authenticator(key);
  for (const Bytes part : {associated, cipher_text, Bytes(lengths)}) authenticator.Add(part);
  return authenticator.Finish();
}

enum class Direction : std::uint8_t { kEncrypt, kDecrypt };

// Allocating the result may move the arguments, so `argument` looks them up anew at each use.
Error RunCipher(Context& context, Arguments arguments, Direction direction) {
  const auto argument = [&](std::size_t index) { return context.heap.Text(arguments[index]); };
  if (argument(0).size() != kKeyBytes || argument(1).size() != kNonceBytes)
    return Error::kOutOfRange;
  ChaCha20 cipher(argument(0), argument(1));
  std::size_t size = argument(3).size();
  context.Spend(16 * (sizeof(ChaCha20::KeyStream) + argument(2).size() + size));

  if (direction == Direction::kDecrypt) {
    if (size < kTagBytes) return context.Give(Value::Nil());
    size -= kTagBytes;
    const Tag tag = TagOf(cipher, argument(2), argument(3).first(size));
    std::uint32_t difference = 0;
    for (std::size_t i = 0; i < kTagBytes; ++i) difference |= tag[i] ^ argument(3)[size + i];
    if (difference != 0) return context.Give(Value::Nil());
  }
  std::uint8_t* output =
      context.GiveString(direction == Direction::kEncrypt ? size + kTagBytes : size);
  if (output == nullptr) return Error::kOutOfMemory;
  cipher.Apply(argument(3).first(size), output);
  if (direction == Direction::kEncrypt)
    std::ranges::copy(TagOf(cipher, argument(2), {output, size}), output + size);
  return Error::kNone;
}

}  // namespace

Error EncryptWithTag(Context& context, Arguments arguments) {
  return RunCipher(context, arguments, Direction::kEncrypt);
}

Error DecryptWithTag(Context& context, Arguments arguments) {
  return RunCipher(context, arguments, Direction::kDecrypt);
}

}  // namespace hh::builtins
