// Counts the probes that `hhc --probes` puts into an image, by the calls that lead to each. Only
// the profiling firmware has this. A probe is a sleep of a length that no other has in such an
// image.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "vm/machine.h"
#include "vm/probe.h"

namespace hh::agent {

class Profile {
 public:
  // A tree: return offsets from the outermost in, then for a function's entry the probe before it,
  // and then the probe.
  struct Node {
    std::uint32_t parent;  // Its place in the table, plus 1.
    std::uint32_t key;     // 0 while it is free.
    std::uint32_t count;
    std::uint32_t bytes;  // Allocated since the probe before.
  };

  explicit Profile(std::span<std::uint8_t> memory);

  // A flat profile counts each probe whatever its callers, which is enough for coverage.
  void set_flat(bool is_flat) { is_flat_ = is_flat; }

  void Begin(const Machine& machine);
  void Count(std::uint32_t probe);
  void OnCollection(CollectionWatcher::Event event);

  // The table must then be sent and cleared.
  bool is_full() const { return used_ + kMostFrames + 2 > nodes_.size() * 7 / 8; }
  std::span<const Node> nodes() const { return nodes_; }
  void Clear();

  static constexpr std::size_t kMostFrames = kThisSystem.is_linux ? 200 : 20;
  static constexpr std::size_t kLeastBytes = 2 * kMostFrames * sizeof(Node);

 private:
  std::uint32_t Child(std::uint32_t parent, std::uint32_t key);

  std::span<Node> nodes_;
  std::size_t used_ = 0;
  bool is_flat_ = false;
  const Machine* machine_ = nullptr;
  std::uint32_t previous_ = 0;
  std::uint32_t heap_mark_ = 0;
  std::array<std::uint32_t, kMostFrames + 1> offsets_{};
};

}  // namespace hh::agent
