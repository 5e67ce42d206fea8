// The distribution and application server. `./hh appdist serve` makes its database and starts it.
#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdint>
#include <iostream>
#include <string>

#include "appdist/server/transport.h"

namespace {

constexpr int kWrongUsage = 2;
constexpr int kCannotServe = 3;

// Accepts a decimal number from `min` to 65535. It also removes leading zeros, which would make
// CLI11 read the number as octal.
CLI::Validator DecimalFrom(std::uint16_t min, const std::string& message) {
  const auto check = [min, message](std::string& text) {
    std::uint16_t number = 0;
    const char* const end = text.data() + text.size();
    const std::from_chars_result parsed = std::from_chars(text.data(), end, number);
    if (parsed.ec != std::errc() || parsed.ptr != end || number < min) return message;
    text = std::to_string(number);
    return std::string();
  };
  return {check, ""};
}

void DeclareOptions(CLI::App& app, hh::server::Settings& settings) {
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option("-a,--address", settings.address, "Where to listen (default: 127.0.0.1)")
      ->type_name("ADDRESS");
  app.add_option("-p,--port", settings.port, "For TCP and UDP; 0 picks a free one (default: 7400)")
      ->type_name("PORT")
      ->transform(DecimalFrom(0, "a port is 0 to 65535"));
  app.add_option("-q,--quota", settings.quota_mib,
                 "Of measurements, for each unit and day (default: 16)")
      ->type_name("MIB")
      ->transform(DecimalFrom(1, "a quota is 1 to 65535"));
  app.add_option("-s,--serial", settings.serial_ports, "Also serve a serial port, at 115200 baud")
      ->type_name("PATH")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->allow_extra_args(false);
  app.add_option("DATABASE", settings.database, "The fleet's SQLite database")->type_name("");
  app.callback([&settings] {
    if (settings.database.empty()) throw CLI::ValidationError("no database given");
  });
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): CLI11 also throws for a wrongly declared option.
int main(int argc, char** argv) {
  hh::server::Settings settings;
  CLI::App app("Serves units over Sparrow.", "sparrowd");
  DeclareOptions(app, settings);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  try {
    hh::server::Serve(settings);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "sparrowd: cannot serve " << settings.database << " on " << settings.address
              << " port " << settings.port << ": " << error.what() << "\n";
    return kCannotServe;
  }
}
