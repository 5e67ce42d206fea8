// Counts how often each probe (see vm/probe.h) is reached, separately for each call stack that
// leads to it. Only the profiling firmware includes this.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "vm/machine.h"
#include "vm/probe.h"

namespace hh::agent {

class Profile {
 public:
  // A node of the call tree. From the root down, the keys are the return offsets of the active
  // calls, outermost first, and finally the probe. For a probe at a function's entry, the previous
  // probe comes just before it.
  struct Node {
    std::uint32_t parent;  // The parent's index in the table plus 1, or 0 at the root.
    std::uint32_t key;     // 0 if this entry is unused.
    std::uint32_t count;
    std::uint32_t bytes;  // Heap allocated since the previous probe.
  };

  explicit Profile(std::span<std::uint8_t> memory);

  // A flat profile ignores the call stack, which is enough for coverage.
  void set_flat(bool is_flat) { is_flat_ = is_flat; }

  void Begin(const Machine& machine);
  void Count(std::uint32_t probe);
  void OnCollection(CollectionWatcher::Event event);

  // When this is true, the table must be sent and cleared before the next `Count`.
  bool is_full() const { return used_ + kMaxFrames + 2 > nodes_.size() * 7 / 8; }
  std::span<const Node> nodes() const { return nodes_; }
  void Clear();

  static constexpr std::size_t kMaxFrames = kThisSystem.is_linux ? 200 : 20;
  static constexpr std::size_t kMinBytes = 2 * kMaxFrames * sizeof(Node);

 private:
  std::uint32_t Child(std::uint32_t parent, std::uint32_t key);

  std::span<Node> nodes_;
  std::size_t used_ = 0;
  bool is_flat_ = false;
  const Machine* machine_ = nullptr;
  std::uint32_t previous_ = 0;
  std::uint32_t heap_mark_ = 0;
  std::array<std::uint32_t, kMaxFrames + 1> offsets_{};
};

}  // namespace hh::agent
