// Works out an upper bound on the memory that a waiting thread takes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "compiler/ir/program.h"

namespace hh::compiler {

// A call during which `caller` may be suspended.
struct BlockingCall {
  const Lambda* caller;
  const Lambda* callee;
  std::size_t frame_bytes;             // What the caller keeps meanwhile. It is 0 for a tail call.
  std::vector<const Lambda*> threads;  // The threads that the call runs, if it is `run-threads`.
};

// Returns the size of a suspended frame that holds so many variables.
std::size_t FrameBytes(std::size_t variables);

class StateSizes {
 public:
  StateSizes(const Program& program, std::span<const BlockingCall> calls);

  std::size_t OfThread(const Lambda& thread) const;

 private:
  std::vector<std::size_t>
      bytes_;  // For each `Lambda::id`, the size of its largest chain of suspended frames.
};

}  // namespace hh::compiler
