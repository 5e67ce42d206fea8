// Encrypts and authenticates Sparrow's messages, as docs/sparrow.md specifies.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "appdist/sparrow/message.h"

namespace hh::sparrow {

enum class Side : char { kUnit = 'U', kServer = 'S' };

// The inputs from which a session's keys are derived.
struct Session {
  std::string_view secret;
  std::string_view nonce;
};

// Encrypts the payload, and authenticates it together with the header. The cipher's nonce is
// derived from the header, so two different payloads of a session must never have the same header.
std::string Seal(const Session& session, Side side, const Message& message);
// Verifies and decrypts a decoded message. Returns nothing unless `side` sealed it in this session.
std::optional<Message> Open(const Session& session, Side side, Message sealed);

// For interpreters up to 3.1.4, which authenticate their messages and do not encrypt them.
std::string SealUnencrypted(const Session& session, Side side, const Message& message);
std::optional<Message> OpenUnencrypted(const Session& session, Side side, Message sealed);

std::string Sha256(std::string_view text);
std::string Hmac(std::string_view key, std::string_view text);
std::string ImageTag(std::string_view secret, std::string_view sha256);

}  // namespace hh::sparrow
