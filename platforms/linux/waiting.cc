#include "platforms/linux/waiting.h"

#include <algorithm>
#include <ctime>
#include <utility>

namespace hh::waiting {
namespace {

constexpr std::uint32_t kMillion = 1000000;

// The descriptors that the next `Doze` waits for. An entry that the program no longer needs causes
// at most one early wake-up.
thread_local std::vector<pollfd> watched;

}  // namespace

std::uint32_t Microseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<std::uint32_t>(now.tv_sec) * kMillion +
         static_cast<std::uint32_t>(now.tv_nsec / 1000);
}

bool IsReady(int descriptor, short events) {
  pollfd request{descriptor, events, 0};
  if (poll(&request, 1, 0) > 0) return true;
  const auto is_same = [&](const pollfd& entry) {
    return entry.fd == descriptor && entry.events == events;
  };
  if (std::none_of(watched.begin(), watched.end(), is_same)) watched.push_back(request);
  return false;
}

bool Doze(std::uint32_t microseconds) {
  const timespec time{static_cast<time_t>(microseconds / kMillion),
                      static_cast<long>(microseconds % kMillion * 1000)};
  if (ppoll(watched.data(), watched.size(), &time, nullptr) == 0) return false;
  watched.clear();
  return true;
}

std::vector<pollfd> TakeWatched() { return std::exchange(watched, {}); }

}  // namespace hh::waiting
