// A load generator for the server: it simulates many units that are all connected at once. Standard
// input has a line "SERIAL SECRET" for each. Each behaves like a new unit: it says hello, downloads
// its image, starts it and sends one measurement. The program prints how many got that far.
#include <sys/random.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <array>
#include <iostream>
#include <list>
#include <utility>
// Asio needs <utility> first.
#include <asio.hpp>

#include "appdist/sparrow/seal.h"

namespace {

using namespace hh::sparrow;
using asio::ip::tcp;

class Unit {
 public:
  Unit(asio::io_context& io, std::string serial, std::string secret, Fields status)
      : socket_(io),
        serial_(std::move(serial)),
        secret_(std::move(secret)),
        status_(std::move(status)) {}

  bool is_done() const { return is_done_; }

  void Start(const tcp::endpoint& server) {
    socket_.async_connect(server, [this](std::error_code error) {
      if (error) return;
      SendHello();
      Read();
    });
  }

 private:
  void SendHello() {
    getentropy(nonce_.data(), nonce_.size());
    session_.clear();
    SendRequest(kHello, {});
  }

  void SendRequest(Format format, const Fields& payload) {
    Message message{session_, payload};
    message.header.insert({{kNonce, nonce_}, {kFormat, request_format_ = format}});
    message.header.insert(format == kHello ? Fields::value_type(kSerial, serial_)
                                           : Fields::value_type(kSequence, ++sequence_));
    std::error_code ignored;
    asio::write(socket_, asio::buffer(Frame(Seal({secret_, nonce_}, Side::kUnit, message))),
                ignored);
  }

  void Read() {
    socket_.async_read_some(asio::buffer(input_), [this](std::error_code error, std::size_t size) {
      for (const std::string& bytes : decoder_.Feed({input_.data(), size})) {
        const std::optional<Message> reply =
            Open({secret_, nonce_}, Side::kServer, Decode(bytes).value_or(Message{}));
        if (!reply || !HandleReply(*reply)) return;
      }
      if (!error) Read();
    });
  }

  // Handles a reply and sends the next request. Returns false when the unit has finished or failed.
  bool HandleReply(const Message& reply) {
    if (request_format_ == kHello) {
      session_ = {{kUnit, reply.header.at(kUnit)}, {kEpoch, reply.header.at(kEpoch)}};
      SendRequest(image_.empty() ? kBoot : kStart, status_);
      return true;
    }
    is_done_ =
        request_format_ == kFirstOfApplications && reply.header.Integer(kAcknowledged) == sequence_;
    if (reply.header.Integer(kFormat) != request_format_) return false;
    if (request_format_ == kStart) {
      SendRequest(kFirstOfApplications, {{1, sequence_}});
      return true;
    }
    if (request_format_ == kBoot) offer_ = reply.payload;
    if (request_format_ == kChunk) image_ += reply.payload.Text(kText).value_or("");
    const auto size = static_cast<std::int32_t>(image_.size());
    if (size < offer_.Integer(kOfferSize)) {
      SendRequest(
          kChunk,
          {{kChunkOffer, offer_.at(kOfferNumber)}, {kChunkStart, size}, {kChunkSize, 1024}});
      return true;
    }
    if (ImageTag(secret_, Sha256(image_)) != offer_.Text(kOfferTag)) return false;
    status_[kRunning] = offer_.at(kOfferNumber);
    SendHello();
    return true;
  }

  tcp::socket socket_;
  std::string serial_;
  std::string secret_;
  Fields status_;
  std::string nonce_ = std::string(kNonceBytes, 0);
  Fields session_;
  std::int32_t sequence_ = 0;
  Format request_format_ = kPoll;
  Fields offer_;
  std::string image_;
  bool is_done_ = false;
  std::array<char, 2048> input_{};
  FrameDecoder decoder_;
};

}  // namespace

int main(int argc, char** argv) try {
  std::uint16_t port = 0;
  std::string version;
  std::uint32_t seed = 0;
  CLI::App app("Simulates the units on standard input, all connected to a server at once.");
  app.add_option("PORT", port, "The server's TCP port on this machine")->required();
  app.add_option("VERSION", version, "The interpreter version that the units report")->required();
  app.add_option("SEED", seed, "The seed that the units report")->required();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);

  asio::io_context io(1);
  const Fields status{{kVersion, version}, {kSeed, static_cast<std::int32_t>(seed)}};
  std::list<Unit> units;
  for (std::string serial, secret; std::cin >> serial >> secret;) {
    units.emplace_back(io, serial, FromHex(secret), status)
        .Start({asio::ip::address_v4::loopback(), port});
  }
  io.run_for(std::chrono::minutes(5));
  std::cout << std::count_if(units.begin(), units.end(), [](const Unit& unit) {
    return unit.is_done();
  }) << "\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
