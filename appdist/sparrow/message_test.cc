#include "appdist/sparrow/message.h"

#include <gtest/gtest.h>

#include <fstream>
#include <iomanip>
#include <sstream>

#include "appdist/sparrow/seal.h"

namespace hh::sparrow {
namespace {

using Row = std::vector<std::string>;

std::vector<Row> Vectors(const std::string& kind, std::size_t count) {
  std::vector<Row> rows;
  std::ifstream file("appdist/sparrow/vectors.hl");
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("(" + kind + " ")) continue;
    std::istringstream words(line.substr(kind.size() + 1, line.size() - kind.size() - 2));
    rows.emplace_back();
    for (std::string word; words >> std::quoted(word);) rows.back().push_back(word);
  }
  EXPECT_EQ(rows.size(), count);
  return rows;
}

void ExpectField(const Value& value, const std::string& hex) {
  const Fields payload{{9, value}};
  EXPECT_EQ(ToHex(Encode({{}, payload})), hex);
  EXPECT_EQ(Decode(FromHex(hex)).value_or(Message{}).payload, payload);
}

TEST(Vectors, Hmacs) {
  for (const Row& row : Vectors("hmac", 7))
    EXPECT_EQ(ToHex(Hmac(FromHex(row[0]), FromHex(row[1]))), row[2]);
}

TEST(Vectors, Fields) {
  for (const Row& row : Vectors("integer", 11)) ExpectField(std::stoi(row[0]), row[1]);
  for (const Row& row : Vectors("bytes", 4)) ExpectField(FromHex(row[0]), row[1]);
  for (const Row& row : Vectors("malformed", 14)) EXPECT_FALSE(Decode(FromHex(row[0]))) << row[0];
}

void ExpectSealHoldsAndNoBitCanChange(const Row& row, decltype(Seal) seal, decltype(Open) open) {
  const auto side = static_cast<Side>(FromHex(row[1])[0]);
  const std::string key = FromHex(row[0]);
  const std::string nonce = FromHex(row[2]);
  const auto opened = [&](const std::string& bytes) {
    return open({key, nonce}, side, Decode(bytes).value_or(Message{}));
  };
  const std::string sealed = seal({key, nonce}, side, Decode(FromHex(row[3])).value_or(Message{}));
  EXPECT_EQ(ToHex(sealed), row[4]);
  EXPECT_EQ(ToHex(Encode(opened(sealed).value_or(Message{}))), row[3]);
  for (std::size_t bit = 0; bit < 8 * sealed.size(); ++bit) {
    std::string changed = sealed;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ 1 << bit % 8);
    EXPECT_FALSE(opened(changed)) << bit;
  }
}

TEST(Vectors, Seals) {
  for (const Row& row : Vectors("seal", 3)) ExpectSealHoldsAndNoBitCanChange(row, Seal, Open);
  for (const Row& row : Vectors("unencrypted", 2))
    ExpectSealHoldsAndNoBitCanChange(row, SealUnencrypted, OpenUnencrypted);
}

TEST(Vectors, Frames) {
  for (const Row& row : Vectors("frame", 2)) {
    EXPECT_EQ(ToHex(Frame(FromHex(row[0]))), row[1]);
    EXPECT_EQ(FrameDecoder().Feed(FromHex(row[1])), Row{FromHex(row[0])});
  }
}

TEST(FrameDecoder, DropsAFrameThatIsTooLongAndTakesTheNext) {
  FrameDecoder decoder;
  EXPECT_TRUE(decoder.Feed(std::string(100000, 'x')).empty());
  EXPECT_TRUE(decoder.is_too_long());
  EXPECT_EQ(decoder.Feed(Frame("next")), Row{"next"});
}

}  // namespace
}  // namespace hh::sparrow
