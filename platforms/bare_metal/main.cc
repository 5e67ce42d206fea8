// The firmware's entry points, which the start-up code calls.
#include <cstdint>

#include "platforms/bare_metal/board.h"

// From the linker script.
// NOLINTBEGIN(*-c-arrays)
extern "C" std::uint8_t hh_data_load[], hh_data_start[], hh_data_end[], hh_bss_end[];
extern "C" std::uint8_t hh_arena_start[], hh_arena_end[], hh_build_id_start[], hh_build_id_end[];
// NOLINTEND(*-c-arrays)

std::size_t hh::port::Window() { return HH_LINK_WINDOW; }
std::span<std::uint8_t> hh::port::Arena() { return {hh_arena_start, hh_arena_end}; }
hh::Bytes hh::port::BuildId() { return {hh_build_id_start, hh_build_id_end}; }

// `SleepCore` may take a whole millisecond, so for a shorter time this returns at once and the
// caller polls. That lets a sleep end on time.
bool hh::port::Doze(std::uint32_t microseconds) {
  if (microseconds >= 1000 && !board::has_woken) board::SleepCore();
  if (!board::has_woken) return false;
  board::has_woken = false;
  return true;
}

extern "C" [[noreturn]] void FirmwareMain() {
  // Copy .data from flash, and clear .bss.
  const std::uint8_t* from = hh_data_load;
  for (std::uint8_t& byte : std::span(hh_data_start, hh_data_end)) byte = *from++;
  for (std::uint8_t& byte : std::span(hh_data_end, hh_bss_end)) byte = 0;
  asm volatile("" ::: "memory");

  hh::board::Start();
  hh::firmware::Main();
  while (true) hh::board::SleepCore();
}

// The start-up code restarts the board when this returns.
extern "C" void FirmwareFault(std::uint32_t cause, std::uint32_t pc, std::uint32_t return_address) {
  hh::firmware::OnFault(cause, pc, return_address);
}
