// The server's event loop and its transports: TCP, UDP and serial ports.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "appdist/server/rate_limit.h"

namespace hh::server {

struct Settings {
  std::string database;
  std::string address = "127.0.0.1";
  std::uint16_t port = 7400;
  std::uint16_t quota_mib = kDefaultQuotaMib;
  std::vector<std::string> serial_ports;
};

// Prints the port, and serves until SIGINT or SIGTERM. Throws if it cannot start.
void Serve(const Settings& settings);

}  // namespace hh::server
