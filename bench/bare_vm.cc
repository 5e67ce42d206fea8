// Links the VM as an embedder would, with no drivers or start-up code. The size of this program is
// the VM's size in flash.
#include <cstdint>

#include "platforms/configs/linked.h"
#include "vm/machine.h"

extern "C" std::size_t UseEverything(hh::Host& host, const std::span<hh::Value>& stack,
                                     const std::span<hh::Word>& heap, const hh::Bytes& image,
                                     const std::span<std::uint32_t>& offsets) {
  hh::Machine machine(hh::kConfiguration, host, stack, heap);
  if (machine.Load(image) != hh::Refusal::kNone) return 0;
  while (machine.Run(1000) == hh::State::kPaused) machine.CollectWhileIdle();
  return machine.Backtrace(offsets);
}
