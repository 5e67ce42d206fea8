#include "platforms/agent/profile.h"

#include <algorithm>

namespace hh::agent {

Profile::Profile(std::span<std::uint8_t> memory)
    : nodes_(reinterpret_cast<Node*>(memory.data()), memory.size() / sizeof(Node)) {}

void Profile::Begin(const Machine& machine) {
  machine_ = &machine;
  previous_ = kProbe;
  heap_mark_ = 0;
  Clear();
}

void Profile::Clear() {
  std::fill(nodes_.begin(), nodes_.end(), Node{});
  used_ = 0;
}

// Finds or adds a node in the hash table, with linear probing. Returns its index plus 1.
std::uint32_t Profile::Child(std::uint32_t parent, std::uint32_t key) {
  for (std::size_t at = ((parent * 31 + key) * 0x9E3779B1 >> 8) % nodes_.size();;
       at = (at + 1) % nodes_.size()) {
    if (nodes_[at].key == 0) {
      nodes_[at] = {parent, key, 0, 0};
      ++used_;
    }
    if (nodes_[at].parent == parent && nodes_[at].key == key) return at + 1;
  }
}

void Profile::Count(std::uint32_t probe) {
  std::uint32_t node = 0;
  if (is_flat_) probe &= ~kEntryProbe;
  for (std::size_t frame = is_flat_ ? 0 : machine_->Backtrace(offsets_); frame-- > 1;)
    node = Child(node, offsets_[frame]);
  if ((probe & kEntryProbe) != 0) node = Child(node, previous_);
  Node& counted = nodes_[Child(node, probe) - 1];
  ++counted.count;
  counted.bytes += machine_->heap_bytes_used() - heap_mark_;
  heap_mark_ = machine_->heap_bytes_used();
  previous_ = probe;
}

// Lowers `heap_mark_` by the amount that the collection frees. The heap in use, less the mark, then
// still gives the bytes allocated since the last probe.
void Profile::OnCollection(CollectionWatcher::Event event) {
  if (event == CollectionWatcher::Event::kBegin) heap_mark_ -= machine_->heap_bytes_used();
  if (event == CollectionWatcher::Event::kEnd) heap_mark_ += machine_->heap_bytes_used();
}

}  // namespace hh::agent
