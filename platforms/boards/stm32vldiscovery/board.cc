// The STM32F100 on its internal 8 MHz oscillator, with USART1 on PA9 (TX) and PA10 (RX).
#include "platforms/bare_metal/board.h"

#include "platforms/bare_metal/stm32_usart.h"
#include "platforms/bare_metal/systick.h"

namespace hh {
namespace {

constexpr std::uint32_t kMegahertz = 8;
constexpr std::uintptr_t kApb2Enable = 0x40021018;
constexpr std::uintptr_t kPortAConfigurationHigh = 0x40010804;
constexpr std::uintptr_t kPortASetReset = 0x40010810;
constexpr std::uintptr_t kDebugControl = 0xE0042004;

using Console = board::Stm32Usart<0x40013800>;

}  // namespace

void board::Start() {
  Modify(kApb2Enable, 0, 1 << 2 | 1 << 14);  // GPIOA and USART1
  Spin(8);
  Register(kPortASetReset) = 1 << 10;  // Selects a pull-up, not a pull-down, for RX.
  // PA9: alternate push-pull at 2 MHz. PA10: input with a pull.
  Modify(kPortAConfigurationHigh, 0xFF0, 0x8A0);
  Console::Start(kMegahertz * 1000000);
  StartSysTick(kMegahertz);
  Modify(kDebugControl, 0, 1);  // DBG_SLEEP: a probe can attach while the core sleeps.
}

std::uint8_t port::Receive() { return Console::Receive(); }
void port::Send(Bytes bytes) { Console::Send(bytes); }

}  // namespace hh
