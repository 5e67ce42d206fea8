// The two-way algorithm of Crochemore and Perrin. The pattern is split in two at a critical place.
// The right part is compared first, and a mismatch there lets the search skip all that matched.
// Only the first match is wanted, so the time is linear without remembering earlier comparisons.
#include "vm/builtins/search.h"

#include <algorithm>

namespace hh::builtins {
namespace {

using Index = std::int32_t;

// A view that indexes a string from its start or, for a backward search, from its end.
struct View {
  [[gnu::always_inline]] View(const std::uint8_t* data, Index size, Scan scan)
      : first(scan == Scan::kForward ? data : data + size - 1), step(static_cast<Index>(scan)) {}

  [[gnu::always_inline]] int operator[](Index index) const {
    return first[std::ptrdiff_t{index} * step];
  }

  const std::uint8_t* first;
  Index step;
};

struct Factorization {
  Index split;
  Index shift;  // How far to move when only the right part has matched.
};

// Finds the critical factorization. The split is the start of the pattern's greatest suffix. That
// suffix is computed for both ascending and descending byte order, and the later start is used.
[[gnu::always_inline]] inline Factorization Factorize(View pattern, Index size) {
  Factorization best{0, 1};
  for (int order = 1; size > 1 && order >= -1; order -= 2) {
    Index suffix = 0;
    Index period = 1;
    for (Index at = 1, matched = 0; at < size; ++at) {
      const int difference = order * (pattern[at] - pattern[suffix + matched]);
      if (difference > 0) {
        suffix = at -= matched;
        period = 1;
      } else if (difference < 0) {
        period = at + 1 - suffix;
      } else if (++matched < period) {
        continue;
      }
      matched = 0;
    }
    if (suffix >= best.split) best = {suffix, period};
  }
  // The right part's period is the shift only if the whole pattern has that period.
  for (Index at = 0; at < best.split; ++at) {
    if (pattern[at] != pattern[at + best.shift])
      return {best.split, std::max(best.split, size - best.split) + 1};
  }
  return best;
}

}  // namespace

std::int32_t Search(Context& context, Arguments arguments, std::size_t max_bytes, Scan scan) {
  const Bytes haystack = context.heap.Text(arguments[0]);
  const Bytes needle = context.heap.Text(arguments[1]);
  const auto size = static_cast<Index>(needle.size());
  const Index last = static_cast<Index>(std::min(haystack.size(), max_bytes)) - size;
  if (last < 0) return kAbsent;
  const View text(haystack.data(), last + size, scan);
  const View pattern(needle.data(), size, scan);
  const auto [split, shift] = Factorize(pattern, size);

  Index start = 0;
  // At each candidate position, the pattern is compared from the split to its end, and then from
  // its beginning to the split.
  for (Index at = split, matched = 0; matched < size && start <= last;) {
    if (pattern[at] == text[start + at]) {
      ++matched;
      if (++at == size) at = 0;
    } else {
      start += at < split ? shift : matched + 1;
      at = split;
      matched = 0;
    }
  }
  context.Spend(Context::kBytesPerStep + start + 4 * needle.size());
  if (start > last) return kAbsent;
  return scan == Scan::kForward ? start : last - start;
}

}  // namespace hh::builtins
