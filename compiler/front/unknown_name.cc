#include "compiler/front/unknown_name.h"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "compiler/front/expander.h"

namespace hh::compiler {
namespace {

// Returns how many edits turn `a` into `b`. Swapping two neighbours is one edit, and case is
// ignored.
std::size_t EditDistance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::size_t> before_last(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string DescribeUnknown(const DeferredError& error, const Program& program,
                            const PredefinedNames& predefined) {
  constexpr std::size_t kLongestSuggested = 100;
  const std::string_view name = error.name->text;
  if (program.macro_names.contains(name)) {
    return Quoted(name) + " is a macro, but none of its rules applies here";
  }
  if (TestForms().contains(name)) return "a test may stand only at the top level";
  std::string_view nearest;
  std::size_t least = std::min<std::size_t>(name.size() / 3, 3) + 1;
  const auto consider = [&](std::string_view candidate) {
    if (candidate.starts_with('$') || std::max(candidate.size(), name.size()) > kLongestSuggested) {
      return;
    }
    if (const std::size_t distance = EditDistance(name, candidate); distance < least) {
      nearest = candidate;
      least = distance;
    }
  };
  std::for_each(error.locals.rbegin(), error.locals.rend(), consider);
  std::for_each(program.top_level_names.begin(), program.top_level_names.end(), consider);
  for (const auto& [candidate, place] : program.macro_names) consider(candidate);
  for (const auto& [candidate, meaning] : predefined.operators()) consider(candidate);
  for (const auto& [candidate, meaning] : PredefinedNames::special_forms()) consider(candidate);
  for (const auto& [candidate, expects] : TestForms()) consider(candidate);
  return "unknown name " + Quoted(name) +
         (nearest.empty() ? "" : "; did you mean " + Quoted(nearest) + "?");
}

}  // namespace hh::compiler
