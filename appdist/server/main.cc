// The distribution and application server. `./hh appdist serve` makes its database and starts it.
#include <argp.h>

#include <array>
#include <charconv>
#include <iostream>
#include <string_view>

#include "appdist/server/transport.h"

namespace {

error_t ParseOption(int key, char* argument, argp_state* state) {
  auto& settings = *static_cast<hh::server::Settings*>(state->input);
  const std::string_view value = argument == nullptr ? "" : argument;
  if (key == 'a') {
    settings.address = value;
  } else if (key == 'p') {
    const auto [end, error] = std::from_chars(value.begin(), value.end(), settings.port);
    if (error != std::errc() || end != value.end()) argp_error(state, "a port is 0 to 65535");
  } else if (key == 'q') {
    const auto [end, error] = std::from_chars(value.begin(), value.end(), settings.quota_mib);
    if (error != std::errc() || end != value.end() || settings.quota_mib == 0)
      argp_error(state, "a quota is 1 to 65535");
  } else if (key == 's') {
    settings.serial_ports.emplace_back(value);
  } else if (key == ARGP_KEY_ARG && settings.database.empty()) {
    settings.database = value;
  } else if (key == ARGP_KEY_NO_ARGS) {
    argp_error(state, "no database given");
  } else {
    return ARGP_ERR_UNKNOWN;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  constexpr std::array<argp_option, 5> kOptions{{
      {"address", 'a', "ADDRESS", 0, "Where to listen (default: 127.0.0.1)", 0},
      {"port", 'p', "PORT", 0, "For TCP and UDP; 0 picks a free one (default: 7400)", 0},
      {"quota", 'q', "MIB", 0, "Of measurements, for each unit and day (default: 16)", 0},
      {"serial", 's', "PATH", 0, "Also serve a serial port, at 115200 baud", 0},
      {},
  }};
  const argp parser{kOptions.data(), ParseOption, "DATABASE", "Serves units over Sparrow.",
                    nullptr,         nullptr,     nullptr};
  argp_err_exit_status = 2;
  hh::server::Settings settings;
  argp_parse(&parser, argc, argv, 0, nullptr, &settings);
  try {
    hh::server::Serve(settings);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "sparrowd: cannot serve " << settings.database << " on " << settings.address
              << " port " << settings.port << ": " << error.what() << "\n";
    return 3;
  }
}
