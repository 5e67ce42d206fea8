#include "appdist/sparrow/seal.h"

#include <nettle/chacha-poly1305.h>
#include <nettle/hmac.h>
#include <nettle/memops.h>

namespace hh::sparrow {
namespace {

constexpr std::size_t kTagBytes = CHACHA_POLY1305_DIGEST_SIZE;

// ChaCha20-Poly1305 for one message.
class Cipher {
 public:
  Cipher(const Session& session, Side side, const Fields& header) {
    const std::string associated = EncodeFields(header);
    const std::string key =
        Sha256(std::string(session.secret) + static_cast<char>(side) + std::string(session.nonce));
    chacha_poly1305_set_key(&context_, Bytes(key));
    chacha_poly1305_set_nonce(&context_,
                              Bytes(Sha256(associated)));  // It takes the first 12 bytes.
    chacha_poly1305_update(&context_, associated.size(), Bytes(associated));
  }

  std::string Encrypt(std::string text) {
    chacha_poly1305_encrypt(&context_, text.size(), WritableBytes(text), Bytes(text));
    return text;
  }

  std::string Decrypt(std::string text) {
    chacha_poly1305_decrypt(&context_, text.size(), WritableBytes(text), Bytes(text));
    return text;
  }

  std::string Tag() {
    std::string tag(kTagBytes, 0);
    chacha_poly1305_digest(&context_, tag.size(), WritableBytes(tag));
    return tag;
  }

 private:
  chacha_poly1305_ctx context_{};
};

bool IsSameTag(std::string_view left, std::string_view right) {
  return left.size() == right.size() && memeql_sec(left.data(), right.data(), left.size()) != 0;
}

std::string HmacOf(const Session& session, Side side, const Message& message) {
  const std::string text = static_cast<char>(side) + std::string(session.nonce) + Encode(message);
  return Hmac(session.secret, text).substr(0, kTagBytes);
}

}  // namespace

std::string Seal(const Session& session, Side side, const Message& message) {
  Cipher cipher(session, side, message.header);
  const std::string text = cipher.Encrypt(EncodeFields(message.payload));
  Message sealed{message.header};
  sealed.header[kSealed] = text + cipher.Tag();
  return Encode(sealed);
}

std::optional<Message> Open(const Session& session, Side side, Message sealed) {
  const std::string bytes = sealed.header.Text(kSealed).value_or("");
  if (bytes.size() < kTagBytes || !sealed.payload.empty() || session.nonce.size() != kNonceBytes)
    return std::nullopt;
  sealed.header.erase(kSealed);
  Cipher cipher(session, side, sealed.header);
  const std::size_t size = bytes.size() - kTagBytes;
  const std::string text = cipher.Decrypt(bytes.substr(0, size));
  if (!IsSameTag(cipher.Tag(), bytes.substr(size))) return std::nullopt;
  return Decode(Encode(sealed) + text);
}

std::string SealUnencrypted(const Session& session, Side side, const Message& message) {
  return EncodeFields({{kHmac, HmacOf(session, side, message)}}) + Encode(message);
}

std::optional<Message> OpenUnencrypted(const Session& session, Side side, Message sealed) {
  const std::string tag = sealed.header.Text(kHmac).value_or("");
  sealed.header.erase(kHmac);
  if (session.nonce.size() != kNonceBytes || !IsSameTag(HmacOf(session, side, sealed), tag))
    return std::nullopt;
  return sealed;
}

std::string Sha256(std::string_view text) {
  sha256_ctx context{};
  sha256_init(&context);
  sha256_update(&context, text.size(), Bytes(text));
  std::string digest(SHA256_DIGEST_SIZE, 0);
  sha256_digest(&context, digest.size(), WritableBytes(digest));
  return digest;
}

std::string Hmac(std::string_view key, std::string_view text) {
  hmac_sha256_ctx context{};
  hmac_sha256_set_key(&context, key.size(), Bytes(key));
  hmac_sha256_update(&context, text.size(), Bytes(text));
  std::string digest(SHA256_DIGEST_SIZE, 0);
  hmac_sha256_digest(&context, digest.size(), WritableBytes(digest));
  return digest;
}

std::string ImageTag(std::string_view secret, std::string_view sha256) {
  return Hmac(secret, "I" + std::string(sha256));
}

}  // namespace hh::sparrow
