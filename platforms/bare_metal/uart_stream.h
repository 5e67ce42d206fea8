// Makes a UART available to programs as serial port 1. An interrupt handler buffers the input while
// the VM is busy.
#pragma once

#include <cstdint>
#include <utility>

#include "platforms/bare_metal/board.h"
#include "platforms/bare_metal/ring.h"
#include "platforms/devices/drivers.h"

namespace hh::board {

// `kStart` configures the pins and starts `Uart` at the given baud rate. `Uart` provides these
// static functions: `Listen` enables the receive interrupt and `Acknowledge` clears it, `HasByte`
// and `Take` receive, and `CanSend` and `Put` transmit.
//
// After an overrun, `Take` returns a value above 255. A PL011 flags the byte after the lost ones,
// and an STM32 the byte before them.
template <typename Uart, std::uint32_t kInterrupt, std::uint32_t kBufferBytes,
          void (*kStart)(std::uint32_t)>
class UartStream {
 public:
  // When the buffer is full, this disables the interrupt and leaves further bytes in the UART,
  // whose overrun flag reports any loss. It must never enable the interrupt, because it can still
  // run once just after `Read` has disabled it.
  static void OnInterrupt() {
    Uart::Acknowledge();
    while (!state.input.full() && Uart::HasByte()) {
      const std::uint32_t byte = Uart::Take();
      state.has_overrun |= byte > 0xFF;
      state.input.Add(byte);
      has_woken = true;
    }
    if (state.input.full()) EnableInterrupt(kInterrupt, false);
  }

 private:
  struct State {
    bool is_open;
    bool has_overrun;
    Ring<std::uint8_t, kBufferBytes> input;
  };

  static void Resume() {
    OnInterrupt();
    EnableInterrupt(kInterrupt, true);
  }

  static Error Open(Context& /*context*/, Stream& /*stream*/, Arguments arguments) {
    if (arguments[0] != Value::Int(1)) return Error::kNotFound;
    const std::uint32_t baud = arguments[1].low();
    if (baud < 300 || baud > 460800) return Error::kOutOfRange;
    if (std::exchange(state.is_open, true)) return Error::kBusy;
    kStart(baud);
    while (Uart::HasByte()) Uart::Take();
    state.input.Clear();
    state.has_overrun = false;
    Uart::Listen();
    Resume();
    return Error::kNone;
  }

  static Error Read(Context& /*context*/, Stream& /*stream*/, std::span<std::uint8_t>& room) {
    EnableInterrupt(kInterrupt, false);
    Error error = state.input.empty() ? Error::kNotReady : Error::kNone;
    if (std::exchange(state.has_overrun, false)) {
      error = Error::kOverrun;
      state.input.Clear();  // It is not known where bytes were lost, so drop all buffered input.
    }
    for (; !room.empty() && !state.input.empty(); room = room.subspan(1)) {
      room[0] = state.input.Take();
    }
    Resume();
    return error;
  }

  static Error Write(Context& /*context*/, Stream& /*stream*/, Bytes& bytes) {
    if (!Uart::CanSend()) return Error::kNotReady;
    for (; !bytes.empty() && Uart::CanSend(); bytes = bytes.subspan(1)) Uart::Put(bytes[0]);
    return Error::kNone;
  }

  // There is no transmit interrupt. The UART has room again within one byte's time, so setting
  // `has_woken` makes the program poll instead of sleeping.
  static bool IsReady(Stream& /*stream*/, Direction direction) {
    if (direction == Direction::kRead) return !state.input.empty();
    has_woken = true;
    return Uart::CanSend();
  }

  // The UART stays on, so bytes already written are still transmitted.
  static void Close(Stream& /*stream*/) {
    EnableInterrupt(kInterrupt, false);
    state.is_open = false;
  }

  static inline constinit State state{};

 public:
  static constexpr StreamKind kKind{Open, Read, Write, nullptr, IsReady, Close};
};

}  // namespace hh::board
