#include "appdist/sparrow/message.h"

#include <nettle/base16.h>

#include <stdexcept>
#include <utility>

namespace hh::sparrow {
namespace {

enum Type : std::uint8_t { kInteger, kBytes };
constexpr std::size_t kLongLength = 0x80;
constexpr char kEnd = '\xC0';
constexpr char kEscape = '\xDB';
constexpr char kEscapedEnd = '\xDC';
constexpr char kEscapedEscape = '\xDD';

std::string BigEndian(std::uint32_t number, std::size_t size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(number >> 8 * size);
  return bytes;
}

std::size_t Width(std::int64_t number) {
  std::size_t width = number == 0 ? 0 : 1;
  for (; number < -128 || number > 127; number >>= 8) ++width;
  return width;
}

// Decodes fields from the front of `bytes` and removes them, up to a zero length or the end.
// Returns false if they are malformed.
bool DecodeFields(std::string_view& bytes, Fields& fields) {
  while (!bytes.empty() && bytes[0] != 0) {
    const bool is_long = Bytes(bytes)[0] >= kLongLength;
    if (bytes.size() < 2) return false;
    const std::size_t size =
        is_long ? (Bytes(bytes)[0] - kLongLength) << 8 | Bytes(bytes)[1] : Bytes(bytes)[0];
    bytes.remove_prefix(is_long ? 2 : 1);
    if (size < (is_long ? kLongLength : 2) || size > bytes.size()) return false;
    const std::uint8_t id = Bytes(bytes)[0];
    const std::uint8_t type = Bytes(bytes)[1];
    const std::string_view text = bytes.substr(2, size - 2);
    bytes.remove_prefix(size);
    if (type > kBytes || (!fields.empty() && id <= fields.rbegin()->first)) return false;
    if (type == kBytes) {
      fields[id] = std::string(text);
      continue;
    }
    std::uint32_t bits = !text.empty() && Bytes(text)[0] >= 0x80 ? ~0U : 0;
    for (const std::uint8_t byte : text) bits = bits << 8 | byte;
    fields[id] = static_cast<std::int32_t>(bits);
    if (Width(static_cast<std::int32_t>(bits)) != text.size()) return false;
  }
  return true;
}

template <typename T>
std::optional<T> FieldOf(const Fields& fields, std::uint8_t id) {
  const auto found = fields.find(id);
  const T* value = found == fields.end() ? nullptr : std::get_if<T>(&found->second);
  return value == nullptr ? std::nullopt : std::optional(*value);
}

}  // namespace

std::optional<std::int32_t> Fields::Integer(std::uint8_t id) const {
  return FieldOf<std::int32_t>(*this, id);
}
std::optional<std::string> Fields::Text(std::uint8_t id) const {
  return FieldOf<std::string>(*this, id);
}

std::string EncodeFields(const Fields& fields) {
  std::string bytes;
  for (const auto& [id, value] : fields) {
    const auto* number = std::get_if<std::int32_t>(&value);
    const std::string text =
        number != nullptr ? BigEndian(*number, Width(*number)) : std::get<std::string>(value);
    const std::size_t size = 2 + text.size();
    bytes += size < kLongLength ? BigEndian(size, 1) : BigEndian(kLongLength << 8 | size, 2);
    bytes += {static_cast<char>(id), static_cast<char>(number != nullptr ? kInteger : kBytes)};
    bytes += text;
  }
  return bytes;
}

std::string Encode(const Message& message) {
  return EncodeFields(message.header) + '\0' + EncodeFields(message.payload);
}

std::optional<Message> Decode(std::string_view bytes) {
  Message message;
  if (bytes.size() > kMaxMessageBytes || !DecodeFields(bytes, message.header) || bytes.empty())
    return std::nullopt;
  bytes.remove_prefix(1);
  if (!DecodeFields(bytes, message.payload) || !bytes.empty()) return std::nullopt;
  return message;
}

std::string Frame(std::string_view message) {
  std::string frame{kEnd};
  for (const char byte : message) {
    if (byte == kEnd || byte == kEscape) frame += kEscape;
    frame += byte == kEnd ? kEscapedEnd : byte == kEscape ? kEscapedEscape : byte;
  }
  return frame + kEnd;
}

std::vector<std::string> FrameDecoder::Feed(std::string_view input) {
  std::vector<std::string> messages;
  for (const char byte : input) {
    const bool was_escaped = std::exchange(is_escaped_, byte == kEscape);
    if (byte == kEnd) {
      if (!message_.empty() && !is_too_long()) messages.push_back(message_);
      message_.clear();
    } else if (byte != kEscape && !is_too_long()) {
      message_ += !was_escaped ? byte : byte == kEscapedEnd ? kEnd : kEscape;
    }
  }
  return messages;
}

std::string ToHex(std::string_view bytes) {
  std::string hex(BASE16_ENCODE_LENGTH(bytes.size()), 0);
  base16_encode_update(hex.data(), bytes.size(), Bytes(bytes));
  return hex;
}

std::string FromHex(std::string_view hex) {
  base16_decode_ctx context{};
  base16_decode_init(&context);
  std::string bytes(BASE16_DECODE_LENGTH(hex.size()), 0);
  std::size_t size = 0;
  if (base16_decode_update(&context, &size, WritableBytes(bytes), hex.size(), hex.data()) == 0 ||
      base16_decode_final(&context) == 0) {
    throw std::invalid_argument("expected pairs of hex digits");
  }
  return bytes.substr(0, size);
}

}  // namespace hh::sparrow
