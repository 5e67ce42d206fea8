// The image and the settings of one application. `hh_firmware` generates their definitions.
#pragma once

#include <cstddef>

#include "vm/bytes.h"

namespace hh::application {

Bytes Image();
extern const std::size_t kStackBytes;  // 0 selects a quarter of the free RAM.
extern const std::size_t kStreams;
extern const std::uint32_t kWatchdogMilliseconds;
// Starts the hardware watchdog, unless `kWatchdogMilliseconds` is 0. Asking for a watchdog on a
// board that has none is a link error.
void StartWatchdog();

}  // namespace hh::application
