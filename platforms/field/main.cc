// Field firmware. In an endless loop it runs the bootstrap, and then the application that the
// bootstrap has chosen. It contains no test agent, so the bootstrap is the only way to load code.
#include <algorithm>
#include <array>
#include <utility>

#include "platforms/application/application.h"
#include "platforms/application/board_host.h"
#include "platforms/field/drivers.h"
#include "platforms/port/port.h"
#include "vm/printer.h"

namespace hh {
namespace {

using unit::handover;

constexpr std::uint32_t kSecond = 1000000;

Bytes BytesOf(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

// Records a failure in the format that `./hh explain` reads, with as many code offsets as fit.
void NoteFailure(std::string_view name, Bytes image, const Machine& machine) {
  handover.Note(BytesOf(name));
  const auto add = [](const Digits& number) {
    const Bytes digits = number.bytes();
    if (handover.failure_size + 1 + digits.size() > handover.failure.size()) return false;
    handover.failure[handover.failure_size++] = ' ';
    for (const std::uint8_t digit : digits) handover.failure[handover.failure_size++] = digit;
    return true;
  };
  if (image.size() < kHeaderSize) return;
  add(Digits(ShortChecksum(image), 16));
  std::array<std::uint32_t, 6> offsets{};
  for (const std::uint32_t offset : std::span(offsets).first(machine.Backtrace(offsets))) {
    if (!add(Digits(static_cast<std::int32_t>(offset), 10))) return;
  }
}

// Runs `image` to its end. Returns true if it finished without an error.
bool Run(application::BoardHost& host, Bytes image) {
  application::Workspace workspace(host);
  Machine& machine = workspace.machine;
  if (const Refusal refusal = workspace.Load(image); refusal != Refusal::kNone) {
    NoteFailure(Explain(refusal).name, image, machine);
    return false;
  }
  std::uint32_t seconds = 0;
  std::uint32_t counted_to = host.Microseconds();
  State state = State::kPaused;
  while ((state = machine.Run(application::kFuelPerSlice)) == State::kPaused) {
    const bool is_on_trial = handover.trial_seconds != 0 && !handover.is_bootstrap;
    host.Sleep(is_on_trial ? std::min(machine.sleep_microseconds(), kSecond)
                           : machine.sleep_microseconds());
    for (; is_on_trial && host.Microseconds() - counted_to >= kSecond; counted_to += kSecond)
      ++seconds;
    if (is_on_trial && seconds >= handover.trial_seconds) {
      NoteFailure("never-healthy", image, machine);
      return false;
    }
  }
  if (state == State::kFailed) NoteFailure(Explain(machine.error()).name, image, machine);
  return state == State::kFinished;
}

}  // namespace

int firmware::Main() {
  handover.is_in_field = true;
  application::BoardHost host;
  while (true) {
    // A hardware watchdog cannot be stopped. If the last application started one, the firmware must
    // feed it from now on.
    host.TakeOverWatchdog();
    handover.is_bootstrap = true;
    handover.trial_seconds = 0;
    handover.image = {};
    const bool has_chosen = Run(host, application::Image());
    handover.is_bootstrap = false;
    if (has_chosen && Run(host, handover.image)) {
      handover.failure_size = 0;
      continue;
    }
    host.Say("error: ");
    host.Write(Bytes(handover.failure).first(handover.failure_size));
    host.Say("\n");
    host.TakeOverWatchdog();
    for (const std::uint32_t start = host.Microseconds(); host.Microseconds() - start < kSecond;) {
      host.Sleep(kSecond / 10);
    }
    // If the bootstrap itself failed, forget that, so that it is not blamed on an image on trial.
    if (!has_chosen) handover.failure_size = 0;
  }
}

void firmware::OnFault(std::uint32_t /*cause*/, std::uint32_t /*pc*/,
                       std::uint32_t /*return_address*/) {}

}  // namespace hh
