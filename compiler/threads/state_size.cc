#include "compiler/threads/state_size.h"

#include <algorithm>
#include <deque>

namespace hh::compiler {
namespace {

// The scheduler's tuple for a thread and the thread's node in its tree, each with a boxed time.
constexpr std::size_t kThreadBytes = 56;
// A closure's header and function, and the pair that links it into the list of frames.
constexpr std::size_t kFrameBytes = 16;

}  // namespace

std::size_t FrameBytes(std::size_t variables) { return kFrameBytes + variables * sizeof(Word); }

// Finds the longest paths in the graph of `calls`. It ends because every cycle consists of tail
// calls, which add no bytes.
StateSizes::StateSizes(const Program& program, std::span<const BlockingCall> calls)
    : bytes_(program.lambdas.size()) {
  std::vector<std::vector<const BlockingCall*>> dependants(bytes_.size());
  std::deque<const BlockingCall*> pending;
  for (const BlockingCall& call : calls) {
    pending.push_front(&call);
    dependants[call.callee->id].push_back(&call);
    for (const Lambda* thread : call.threads) dependants[thread->id].push_back(&call);
  }
  for (; !pending.empty(); pending.pop_front()) {
    const BlockingCall& call = *pending.front();
    std::size_t total = call.frame_bytes + bytes_[call.callee->id];
    for (const Lambda* thread : call.threads) total += OfThread(*thread);
    const std::uint32_t caller = call.caller->id;
    if (total <= bytes_[caller]) continue;
    bytes_[caller] = total;
    pending.insert(pending.end(), dependants[caller].begin(), dependants[caller].end());
  }
}

std::size_t StateSizes::OfThread(const Lambda& thread) const {
  return kThreadBytes + std::max(bytes_[thread.id], FrameBytes(thread.captures.size()));
}

}  // namespace hh::compiler
