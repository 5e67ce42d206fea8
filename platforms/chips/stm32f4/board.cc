// An STM32F4 on its internal 16 MHz oscillator, with USART2 on PA2 (TX) and PA3 (RX).
#include "platforms/bare_metal/board.h"

#include "platforms/bare_metal/stm32_usart.h"
#include "platforms/bare_metal/systick.h"

namespace hh {
namespace {

constexpr std::uint32_t kMegahertz = 16;
constexpr std::uintptr_t kAhb1Enable = 0x40023830;
constexpr std::uintptr_t kApb1Enable = 0x40023840;
constexpr std::uintptr_t kPortAMode = 0x40020000;
constexpr std::uintptr_t kPortAPull = 0x4002000C;
constexpr std::uintptr_t kPortAFunctionLow = 0x40020020;
constexpr std::uintptr_t kDebugControl = 0xE0042004;

using Console = board::Stm32Usart<0x40004400>;

}  // namespace

void board::Start() {
  Modify(kAhb1Enable, 0, 1 << 0);   // GPIOA
  Modify(kApb1Enable, 0, 1 << 17);  // USART2
  Spin(8);  // A peripheral responds only a few cycles after its clock is enabled.
  Modify(kPortAFunctionLow, 0xFF00, 0x7700);  // Alternate function 7.
  Modify(kPortAPull, 0xC0, 0x40);             // An unconnected RX idles high.
  Modify(kPortAMode, 0xF0, 0xA0);
  Console::Start(kMegahertz * 1000000);
  StartSysTick(kMegahertz);
  Modify(kDebugControl, 0, 1);  // DBG_SLEEP: a probe can attach while the core sleeps.
}

std::uint8_t port::Receive() { return Console::Receive(); }
void port::Send(Bytes bytes) { Console::Send(bytes); }

}  // namespace hh
