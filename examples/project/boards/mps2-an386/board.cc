// The AN386 runs at a fixed 25 MHz, with no pins to route. Its console is UART0.
#include "platforms/bare_metal/board.h"

#include "platforms/bare_metal/cmsdk_uart.h"
#include "platforms/bare_metal/systick.h"

namespace hh {

constexpr std::uint32_t kMegahertz = 25;
using Uart0 = board::CmsdkUart<0x40004000, kMegahertz>;

void board::Start() {
  Uart0::Start(kBaud);
  StartSysTick(kMegahertz);
}

std::uint8_t port::Receive() { return Uart0::Receive(); }
void port::Send(Bytes bytes) { Uart0::Send(bytes); }

}  // namespace hh
