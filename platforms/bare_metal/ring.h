// A ring buffer that an interrupt handler fills and the main program empties. It has no locking, so
// the main program must disable that interrupt while it uses the buffer.
#pragma once

#include <array>
#include <cstdint>

namespace hh::board {

template <typename T, std::uint32_t kCapacity>
class Ring {
 public:
  bool empty() const { return added_ == taken_; }
  bool full() const { return added_ - taken_ == kCapacity; }
  void Clear() { taken_ = added_; }
  void Add(T item) { items_[added_++ % kCapacity] = item; }
  T Take() { return items_[taken_++ % kCapacity]; }

 private:
  static_assert((kCapacity & (kCapacity - 1)) == 0, "the counts must wrap along with the ring");

  std::uint32_t added_ = 0;
  std::uint32_t taken_ = 0;
  std::array<T, kCapacity> items_{};
};

}  // namespace hh::board
