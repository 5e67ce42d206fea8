// `port::Microseconds` and `board::SleepCore` from the Cortex-M system timer.
#pragma once

#include <cstdint>

namespace hh::board {

void StartSysTick(std::uint32_t core_megahertz);
// Called from the timer's interrupt handler. The default does nothing, and a board may define its
// own.
void OnMillisecond();

}  // namespace hh::board
