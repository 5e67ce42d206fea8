// One group of builtins for each kind of device. Programs use them through stdlib/io/device.hl.
#pragma once

#include <array>

#include "platforms/devices/drivers.h"
#include "vm/builtin.h"

namespace hh::devices {

inline constexpr std::uint32_t kMaxWatchdogMilliseconds = 25000;

inline Error GiveReading(Context& context, std::int32_t reading) {
  return reading < 0 ? Error::kOutOfRange : context.Give(Value::Int(reading));
}

inline Error Pin(Context& context, Arguments arguments) {
  const auto action = static_cast<drivers::PinAction>(arguments[1].low());
  return GiveReading(context, drivers::Pin(arguments[0].low(), action));
}

inline Error Led(Context& context, Arguments arguments) {
  return GiveReading(context, drivers::SetLed(arguments[0].low(), arguments[1].IsTrue()));
}

inline Error Analog(Context& context, Arguments arguments) {
  return GiveReading(context, drivers::Analog(arguments[0].low()));
}

inline Error Watchdog(Context& context, Arguments arguments) {
  if (arguments[0].low() > kMaxWatchdogMilliseconds) return Error::kOutOfRange;
  context.host->FeedWatchdog(arguments[0].low());
  return context.Give(Value::Nil());
}

constexpr auto Device(std::string_view feature, std::string_view doc, Declaration builtin) {
  return std::array{builtin, Declaration::Feature(feature, doc)};
}

inline constexpr auto kGpio = Device("HH_GPIO", "The board has pins.", {"$pin", "ii", Pin});
inline constexpr auto kLed = Device("HH_LED", "The board has LEDs.", {"$led", "ia", Led});
inline constexpr auto kAnalog =
    Device("HH_ANALOG", "The board has analogue inputs.", {"$analog", "i", Analog});
inline constexpr auto kWatchdog =
    Device("HH_WATCHDOG", "The board has a watchdog.", {"$watchdog", "i", Watchdog});
inline constexpr auto kUart = Device("HH_UART", "The board has a serial port for programs.",
                                     {"$uart-open", "ai", OpenStream<drivers::kUart>});
inline constexpr auto kI2c =
    Device("HH_I2C", "The board has an I2C bus.", {"$i2c-open", "ii", OpenStream<drivers::kI2c>});
inline constexpr auto kSpi =
    Device("HH_SPI", "The board has an SPI bus.", {"$spi-open", "iii", OpenStream<drivers::kSpi>});
inline constexpr auto kCan =
    Device("HH_CAN", "The board has a CAN bus.", {"$can-open", "ai", OpenStream<drivers::kCan>});

inline constexpr auto kAll = JoinGroups(kGpio, kLed, kAnalog, kWatchdog, kUart, kI2c, kSpi, kCan);

}  // namespace hh::devices
