// The device drivers of an STM32F4. Pin number 16 x P + N is pin N of GPIO port P, where P is 0 to
// 2 for A to C. Serial port 1 is USART6, on PC6 (TX) and PC7 (RX).
#include "platforms/bare_metal/stm32_iwdg.h"
#include "platforms/bare_metal/stm32_usart.h"
#include "platforms/bare_metal/systick.h"
#include "platforms/bare_metal/uart_stream.h"

namespace hh {
namespace {

using board::Modify;
using board::Register;

constexpr std::uintptr_t kAhb1Enable = 0x40023830;
constexpr std::uintptr_t kApb2Enable = 0x40023844;
constexpr std::uint32_t kPins = 48;
// Programs may not use the pins of the console (PA2, PA3) or of the debug port (PA13, PA14).
constexpr std::uint32_t kReservedPins = 1 << 2 | 1 << 3 | 1 << 13 | 1 << 14;

enum PortRegister : std::uint8_t {
  kMode = 0,
  kPull = 0xC,
  kInput = 0x10,
  kSetReset = 0x18,
  kFunctionLow = 0x20
};
enum Mode : std::uint8_t { kAsInput, kAsOutput, kAlternate, kAsAnalog };
enum Pull : std::uint8_t { kNoPull, kPulledUp, kPulledDown };

bool IsFree(std::uint32_t pin) {
  return pin < kPins && (pin >= 16 || (kReservedPins >> pin & 1) == 0);
}

std::uintptr_t EnablePort(std::uint32_t pin) {
  Modify(kAhb1Enable, 0, 1 << pin / 16);
  board::Spin(8);
  return 0x40020000 + pin / 16 * 0x400;
}

void Configure(std::uint32_t pin, Mode mode, Pull pull) {
  const std::uintptr_t port = EnablePort(pin);
  const std::uint32_t shift = pin % 16 * 2;
  Modify(port + kPull, 3U << shift, std::uint32_t{pull} << shift);
  Modify(port + kMode, 3U << shift, std::uint32_t{mode} << shift);
}

using Usart6 = board::Stm32Usart<0x40011400>;

void StartUsart6(std::uint32_t baud) {
  constexpr std::uint32_t kTransmitPin = 38;
  Modify(kApb2Enable, 0, 1 << 5);
  Modify(EnablePort(kTransmitPin) + kFunctionLow, 0xFF000000, 0x88000000);
  Configure(kTransmitPin, kAlternate, kNoPull);
  Configure(kTransmitPin + 1, kAlternate, kPulledUp);
  Usart6::Start(16000000, baud);
}

using Port1 = board::UartStream<Usart6, 71, 256, StartUsart6>;
using Watchdog = board::Stm32Watchdog<47>;

}  // namespace

constinit const StreamKind drivers::kUart = Port1::kKind;
extern "C" void Interrupt() { Port1::OnInterrupt(); }

std::int32_t drivers::Pin(std::uint32_t pin, PinAction action) {
  if (!IsFree(pin)) return kNoSuchDevice;
  const std::uintptr_t port = EnablePort(pin);
  switch (action) {
    case PinAction::kRead:
      break;
    case PinAction::kLow:
    case PinAction::kHigh:
      Register(port + kSetReset) = (action == PinAction::kHigh ? 1U : 0x10000U) << pin % 16;
      Configure(pin, kAsOutput, kNoPull);
      break;
    case PinAction::kFloat:
      Configure(pin, kAsInput, kNoPull);
      break;
    case PinAction::kPullUp:
      Configure(pin, kAsInput, kPulledUp);
      break;
    case PinAction::kPullDown:
      Configure(pin, kAsInput, kPulledDown);
      break;
  }
  return Register(port + kInput) >> pin % 16 & 1;
}

// Channels 0 to 7 are PA0 to PA7, 8 and 9 are PB0 and PB1, and 10 to 15 are PC0 to PC5.
std::int32_t drivers::Analog(std::uint32_t channel) {
  constexpr std::uintptr_t kAdc = 0x40012000;
  const std::uint32_t pin = channel < 8 ? channel : channel < 10 ? channel + 8 : channel + 22;
  if (channel > 15 || !IsFree(pin)) return kNoSuchDevice;
  Modify(kApb2Enable, 0, 1 << 8);
  const std::uintptr_t port = EnablePort(pin);
  const std::uint32_t modes = Register(port + kMode);
  const std::uint32_t pulls = Register(port + kPull);
  Configure(pin, kAsAnalog, kNoPull);
  Register(kAdc + 0x0C) = 0x24924;  // SMPR1, SMPR2: every channel is sampled for 84 cycles.
  Register(kAdc + 0x10) = 0x24924924;
  Register(kAdc + 0x34) = channel;      // SQR3
  Register(kAdc + 0x08) = 1;            // CR2: ADON
  board::Spin(64);                      // It takes 3 microseconds to settle.
  Register(kAdc + 0x08) = 1 << 30 | 1;  // SWSTART
  board::Spin(256);                     // 96 cycles, at half the core's clock.
  Register(port + kPull) = pulls;
  Register(port + kMode) = modes;
  return static_cast<std::int32_t>(Register(kAdc + 0x4C) & 0xFFF);
}

void port::StartWatchdog(std::uint32_t milliseconds) { Watchdog::Start(milliseconds); }
void port::FeedWatchdog() { Watchdog::Feed(); }
void board::OnMillisecond() { Watchdog::OnMillisecond(); }

}  // namespace hh
