// The entry points of the test firmware, which runs the agent.
#include <optional>

#include "platforms/agent/agent.h"
#include "platforms/configs/linked.h"
#include "platforms/port/port.h"

namespace hh {
namespace {

constinit std::optional<agent::Agent> running;

}  // namespace

int firmware::Main() {
  port::ReserveConsole();
  running.emplace(kConfiguration, port::Arena(), port::BuildId(), port::Window()).Serve();
}

void firmware::OnFault(std::uint32_t cause, std::uint32_t pc, std::uint32_t return_address) {
  if (running) running->ReportCrash(cause, pc, return_address);
}

}  // namespace hh
