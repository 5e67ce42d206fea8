#include "bench/simulated_inputs.h"

namespace hh {

using namespace bench;

// The compressor runs for 30 seconds in every two minutes. The pressure is higher each time, until
// it reaches the level of a fault.
std::int32_t drivers::Analog(std::uint32_t /*channel*/) {
  digest += now;
  const std::uint32_t second = now / kMillion;
  return static_cast<std::int32_t>(second % 120 < 90 ? 820 : 1600 + second / 120 % 5 * 550);
}

// The button is pressed for ten seconds in every five minutes.
std::int32_t drivers::Pin(std::uint32_t /*pin*/, PinAction /*action*/) {
  digest += 3 * now;
  return now / kMillion % 300 / 10 == 20 ? 1 : 0;
}

}  // namespace hh
