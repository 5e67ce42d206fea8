// Serial port 1 is UART1. The two LEDs are those of the FPGA's LED register.
#include "platforms/bare_metal/cmsdk_uart.h"
#include "platforms/bare_metal/sp805.h"
#include "platforms/bare_metal/uart_stream.h"
#include "platforms/boards/mps2-an385/clock.h"

namespace hh {

using Uart1 = board::CmsdkUart<0x40005000, board::kMegahertz>;
using Port1 = board::UartStream<Uart1, 2, 256, Uart1::Start>;
// The watchdog's interrupt is wired to the NMI, whose handler restarts the board after one period.
using Watchdog = board::Sp805<0x40008000>;

constinit const StreamKind drivers::kUart = Port1::kKind;
extern "C" void Interrupt() { Port1::OnInterrupt(); }

std::int32_t drivers::SetLed(std::uint32_t led, bool is_lit) {
  if (led > 1) return kNoSuchDevice;
  board::Modify(0x40028000, 1 << led, is_lit ? 1 << led : 0);
  return 0;
}

void port::StartWatchdog(std::uint32_t milliseconds) { Watchdog::Start(milliseconds * 25000); }
void port::FeedWatchdog() { Watchdog::Feed(); }

}  // namespace hh
