// The LM3S6965 at 50 MHz from the board's 8 MHz crystal, with UART0 on PA0 (RX) and PA1 (TX).
// The analogue converter takes its clock from the PLL.
#include "platforms/bare_metal/board.h"

#include "platforms/bare_metal/pl011.h"
#include "platforms/bare_metal/systick.h"
#include "platforms/boards/lm3s6965evb/pins.h"

namespace hh {
namespace {

constexpr std::uintptr_t kIdentity = 0x400FE000;
constexpr std::uintptr_t kRegulator = 0x400FE034;
constexpr std::uintptr_t kEvents = 0x400FE050;
constexpr std::uintptr_t kClearEvents = 0x400FE058;
constexpr std::uintptr_t kClockConfiguration = 0x400FE060;

constexpr std::uint16_t kRevisionA2 = 0x0002;
constexpr std::uint32_t k2750Millivolts = 0x1B;
constexpr std::uint32_t kPllLocked = 1 << 6;
constexpr std::uint32_t kMainOscillatorOff = 1 << 0;
constexpr std::uint32_t kOscillatorSource = 3 << 4;  // 0 is the main one.
constexpr std::uint32_t kCrystal = 0xF << 6;
constexpr std::uint32_t kCrystalOf8Megahertz = 0xE << 6;
constexpr std::uint32_t kBypassPll = 1 << 11;
constexpr std::uint32_t kPllOff = 3 << 12;  // Both the PLL's output and its power.
constexpr std::uint32_t kUseDivider = 1 << 22;
constexpr std::uint32_t kDivider = 0xF << 23;
constexpr std::uint32_t kPllHertz = 200000000;

using Console = board::Pl011<0x4000C000>;

}  // namespace

void board::Start() {
  // On silicon revision A2, the PLL is unreliable at the default core voltage.
  if ((Register(kIdentity) & 0xFFFF) == kRevisionA2) Register(kRegulator) = k2750Millivolts;
  // The internal oscillator is too inaccurate for a UART, so switch to the crystal. No flag shows
  // when the crystal has settled, so wait for a fixed time.
  Modify(kClockConfiguration, kMainOscillatorOff | kUseDivider, kBypassPll);
  Spin(1 << 19);  // The same delay as in TI's driver library.
  Modify(kClockConfiguration, kOscillatorSource | kCrystal, kCrystalOf8Megahertz);
  Register(kClearEvents) = kPllLocked;
  Modify(kClockConfiguration, kPllOff, 0);
  TryAwaitBits(kEvents, kPllLocked, kPllLocked);
  Modify(kClockConfiguration, kDivider, (kPllHertz / kHertz - 1) << 23 | kUseDivider);
  Modify(kClockConfiguration, kBypassPll, 0);

  EnableClock(1, 1);  // UART0
  ConfigurePins(0, 3, kIsAlternate | kIsPulledUp);
  Console::Start(kHertz);
  StartSysTick(kHertz / 1000000);
}

std::uint8_t port::Receive() { return Console::Receive(); }
void port::Send(Bytes bytes) { Console::Send(bytes); }

}  // namespace hh
