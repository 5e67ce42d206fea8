// Shared by the source files of GoogleTest firmware on bare metal.
#pragma once

#include <cstdint>
#include <string_view>

#include "platforms/google_test/events.h"

namespace hh::google_test {

void KeepPrinted(std::string_view printed);

// Reports how the program ended, with the addresses that are not 0, and restarts the board.
[[noreturn]] void Stop(Event event, Text text, std::uintptr_t pc = 0, std::uintptr_t caller = 0);

// As far as the core allows, makes it fault on the errors for which Linux would send a signal.
void EnableTraps();
// Describes a fault in words, given the cause and the pc from the start-up code.
std::string_view FaultName(std::uint32_t cause, std::uint32_t pc);

}  // namespace hh::google_test
