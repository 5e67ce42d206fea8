// Encrypts and authenticates Sparrow's messages, as docs/sparrow.md specifies.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "appdist/sparrow/message.h"

namespace hh::sparrow {

enum class Side : char { kUnit = 'U', kServer = 'S' };

// What the keys of a session are made from.
struct Session {
  std::string_view secret;
  std::string_view nonce;
};

// The cipher's nonce comes from the header, so no two payloads of a session may share a header.
std::string Seal(const Session& session, Side side, const Message& message);
// Takes a decoded message. Gives nothing if it was not sealed by `side` in this session.
std::optional<Message> Open(const Session& session, Side side, Message sealed);

// For interpreters up to 3.1.4, which authenticate their messages and do not encrypt them.
std::string SealUnencrypted(const Session& session, Side side, const Message& message);
std::optional<Message> OpenUnencrypted(const Session& session, Side side, Message sealed);

std::string Sha256(std::string_view text);
std::string Hmac(std::string_view key, std::string_view text);
std::string ImageTag(std::string_view secret, std::string_view sha256);

}  // namespace hh::sparrow
