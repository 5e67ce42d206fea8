// The AN385, with its console on UART0. There are no pins to route.
#include "platforms/bare_metal/board.h"

#include "platforms/bare_metal/cmsdk_uart.h"
#include "platforms/bare_metal/systick.h"
#include "platforms/boards/mps2-an385/clock.h"

namespace hh {

using Console = board::CmsdkUart<0x40004000, board::kMegahertz>;

void board::Start() {
  Console::Start(kBaud);
  StartSysTick(kMegahertz);
}

std::uint8_t port::Receive() { return Console::Receive(); }
void port::Send(Bytes bytes) { Console::Send(bytes); }

}  // namespace hh
