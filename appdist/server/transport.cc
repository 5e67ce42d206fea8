#include "appdist/server/transport.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <list>
#include <memory>
#include <utility>
// Asio needs <utility> first.
#include <asio.hpp>

#include "appdist/server/dispatcher.h"
#include "appdist/sparrow/message.h"

namespace hh::server {
namespace {

using namespace std::chrono_literals;
using asio::ip::tcp;
using asio::ip::udp;
using Clock = std::chrono::steady_clock;

constexpr auto kAuthenticationTimeout = 30s;
constexpr auto kIdleTimeout = 2h;
constexpr std::size_t kMaxConnections = 50000;
// The limit for one connection is generous, because a relay carries the replies for many units.
constexpr std::size_t kMaxUnsentBytes = 256 << 10;
constexpr std::size_t kMaxTotalUnsentBytes = 64 << 20;
constexpr unsigned kBaud = 115200;

// A TCP connection or a serial port. Each pending Asio operation holds a reference that keeps it
// alive.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Dispatcher& dispatcher, asio::posix::stream_descriptor stream, bool is_serial)
      : dispatcher_(dispatcher), stream_(std::move(stream)), is_serial_(is_serial) {}
  ~Connection() { total_unsent_bytes -= unsent_.size(); }

  bool is_open() const { return stream_.is_open(); }
  bool is_authenticated() const { return is_authenticated_; }
  bool has_timed_out() const {
    return Clock::now() - last_message_time_ >
           (is_authenticated_ ? kIdleTimeout : kAuthenticationTimeout);
  }
  void Close() { stream_.close(); }

  // Reads one buffer for each turn of the event loop, so that a flood of input cannot starve other
  // connections.
  void Read() {
    stream_.async_read_some(asio::buffer(input_), [this, self = shared_from_this()](
                                                      std::error_code error, std::size_t size) {
      if (error) return Close();
      for (const std::string& message : decoder_.Feed({input_.data(), size})) {
        if (!dispatcher_.Handle(message, [this, self](const std::string& reply) { Send(reply); }))
          continue;
        is_authenticated_ = true;
        last_message_time_ = Clock::now();
      }
      if (decoder_.is_too_long() && !is_serial_) return Close();
      Read();
    });
  }

 private:
  // If too much is already waiting to be sent, the reply is dropped. The unit then repeats its
  // request.
  void Send(const std::string& reply) {
    const bool is_idle = unsent_.empty();
    if (!is_open() || (!is_idle && (unsent_.size() > kMaxUnsentBytes ||
                                    total_unsent_bytes > kMaxTotalUnsentBytes)))
      return;
    const std::string frame = sparrow::Frame(reply);
    unsent_ += frame;
    total_unsent_bytes += frame.size();
    if (is_idle) Write();
  }

  void Write() {
    std::error_code error;
    stream_.non_blocking(true, error);
    const std::size_t size = stream_.write_some(asio::buffer(unsent_), error);
    unsent_ = unsent_.substr(size);
    total_unsent_bytes -= size;
    if (error && error != asio::error::would_block) return Close();
    if (unsent_.empty()) return;
    stream_.async_wait(asio::posix::descriptor_base::wait_write,
                       [this, self = shared_from_this()](std::error_code failure) {
                         if (!failure && is_open()) Write();
                       });
  }

  static inline std::size_t total_unsent_bytes = 0;

  Dispatcher& dispatcher_;
  asio::posix::stream_descriptor stream_;
  bool is_serial_;
  bool is_authenticated_ = false;
  Clock::time_point last_message_time_ = Clock::now();
  std::array<char, 1024> input_{};
  sparrow::FrameDecoder decoder_;
  std::string unsent_;
};

std::size_t RaiseFileLimit() {
  constexpr rlim_t kKeptFree = 32;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_max, kMaxConnections + kKeptFree);
  setrlimit(RLIMIT_NOFILE, &limit);
  return std::max(limit.rlim_cur, 2 * kKeptFree) - kKeptFree;
}

class Server {
 public:
  explicit Server(const Settings& settings)
      : dispatcher_(settings.database, MeasurementQuota(settings.quota_mib),
                    [this] { asio::post(io_, [this] { dispatcher_.Flush(); }); }) {
    Listen(asio::ip::make_address(settings.address), settings.port);
    for (const std::string& path : settings.serial_ports)
      serial_.emplace_back(path, OpenSerial(path));
    signals_.async_wait([this](std::error_code /*error*/, int /*signal*/) { io_.stop(); });
  }

  void Run() {
    std::cout << "listening on port " << acceptor_.local_endpoint().port() << std::endl;
    Accept();
    Receive();
    RunPeriodicTasks();
    io_.run();
  }

 private:
  // Binds TCP and UDP to the same port. If the system picks the TCP port, it may be in use for UDP,
  // so this tries several times.
  void Listen(const asio::ip::address& address, std::uint16_t port) {
    for (int tries = port == 0 ? 20 : 1;; --tries) {
      try {
        acceptor_ = tcp::acceptor(io_, {address, port});
        acceptor_.non_blocking(true);
        datagrams_ = udp::socket(io_, udp::endpoint(address, acceptor_.local_endpoint().port()));
        datagrams_.non_blocking(true);
        datagrams_.set_option(asio::socket_base::receive_buffer_size(4 << 20));
        return;
      } catch (const std::system_error&) {
        if (tries == 1) throw;
      }
    }
  }

  std::shared_ptr<Connection> Start(int descriptor, bool is_serial) {
    auto connection = std::make_shared<Connection>(
        dispatcher_, asio::posix::stream_descriptor(io_, descriptor), is_serial);
    connection->Read();
    return connection;
  }

  std::shared_ptr<Connection> OpenSerial(const std::string& path) {
    asio::serial_port port(io_);
    std::error_code error;
    port.open(path, error);
    if (error) throw std::system_error(error, "the serial port " + path);
    port.set_option(asio::serial_port::baud_rate(kBaud));
    return Start(dup(port.native_handle()), true);
  }

  // Accepts all pending connections at once. Accepting only one for each turn of a busy event loop
  // would let the kernel's backlog overflow.
  void Accept() {
    acceptor_.async_wait(tcp::acceptor::wait_read, [this](std::error_code /*error*/) {
      for (int count = 0; count < SOMAXCONN; ++count) {
        std::error_code error;
        tcp::socket socket = acceptor_.accept(error);
        if (error) break;
        if (!MakeRoom()) continue;
        socket.set_option(tcp::no_delay(true), error);
        connections_.push_back(Start(socket.release(), false));
      }
      Accept();
    });
  }

  // At the limit, the oldest unauthenticated connection is closed. Returns false if there is none.
  bool MakeRoom() {
    if (connections_.size() < max_connections_) return true;
    const auto evicted = std::find_if(
        connections_.begin(), connections_.end(),
        [](auto& connection) { return !connection->is_open() || !connection->is_authenticated(); });
    if (evicted == connections_.end()) {
      dispatcher_.Log("refused a connection, since there are " +
                      std::to_string(connections_.size()));
      return false;
    }
    (*evicted)->Close();
    connections_.erase(evicted);
    return true;
  }

  // Reads the pending datagrams in a batch, so that they share one commit.
  void Receive() {
    datagrams_.async_wait(udp::socket::wait_read, [this](std::error_code error) {
      std::array<char, sparrow::kMaxMessageBytes + 1> datagram{};
      for (int count = 0; count < 256 && !error; ++count) {
        udp::endpoint sender;
        const std::size_t size = datagrams_.receive_from(asio::buffer(datagram), sender, 0, error);
        if (error) break;
        dispatcher_.Handle({datagram.data(), size}, [this, sender](const std::string& reply) {
          std::error_code ignored;
          datagrams_.send_to(asio::buffer(reply), sender, 0, ignored);
        });
      }
      Receive();
    });
  }

  // Runs once a second: closes idle connections, reopens serial ports and advances roll-outs.
  void RunPeriodicTasks() {
    std::erase_if(connections_, [](const auto& connection) {
      if (connection->has_timed_out()) connection->Close();
      return !connection->is_open();
    });
    for (auto& [path, connection] : serial_) {
      try {
        if (!connection->is_open()) connection = OpenSerial(path);
      } catch (const std::system_error& error) {
        dispatcher_.Log(path + ": " + error.what());
      }
    }
    dispatcher_.UpdateRollouts();
    timer_.expires_after(1s);
    timer_.async_wait([this](std::error_code /*error*/) { RunPeriodicTasks(); });
  }

  asio::io_context io_{1};
  Dispatcher dispatcher_;
  std::size_t max_connections_ = RaiseFileLimit();
  tcp::acceptor acceptor_{io_};
  udp::socket datagrams_{io_};
  asio::steady_timer timer_{io_};
  asio::signal_set signals_{io_, SIGINT, SIGTERM};
  std::list<std::shared_ptr<Connection>> connections_;
  std::vector<std::pair<std::string, std::shared_ptr<Connection>>> serial_;
};

}  // namespace

void Serve(const Settings& settings) {
  std::signal(SIGPIPE, SIG_IGN);
  Server(settings).Run();
}

}  // namespace hh::server
