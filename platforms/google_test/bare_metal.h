// What the parts of a GoogleTest firmware share when there is no operating system.
#pragma once

#include <cstdint>
#include <string_view>

#include "platforms/google_test/events.h"

namespace hh::google_test {

void KeepPrinted(std::string_view printed);

// Reports how the program ended, and where if an address is not 0. Then the board restarts.
[[noreturn]] void Stop(Event event, Text text, std::uintptr_t pc = 0, std::uintptr_t caller = 0);

// Makes the core fault where Linux would send a signal, as far as the core can.
void EnableTraps();
// Names the fault for which the start-up code has given this cause.
std::string_view FaultName(std::uint32_t cause, std::uint32_t pc);

}  // namespace hh::google_test
