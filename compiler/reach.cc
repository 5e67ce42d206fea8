#include "compiler/reach.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <string>
#include <utility>

namespace hh::compiler {
namespace {

// Edits to turn `a` into `b`, where swapping neighbours is one edit and letter case is none.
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

std::string DescribeUnknown(const Fault& fault, const Program& program,
                            const Vocabulary& vocabulary) {
  constexpr std::size_t kLongestSuggested = 100;
  const std::string_view name = fault.name->text;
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
  std::for_each(fault.locals.rbegin(), fault.locals.rend(), consider);
  std::for_each(program.top_level_names.begin(), program.top_level_names.end(), consider);
  for (const auto& [candidate, place] : program.macro_names) consider(candidate);
  for (const auto& [candidate, meaning] : vocabulary.operators()) consider(candidate);
  for (const auto& [candidate, meaning] : Vocabulary::specials()) consider(candidate);
  for (const auto& [candidate, expects] : TestForms()) consider(candidate);
  return "unknown name " + Quoted(name) +
         (nearest.empty() ? "" : "; did you mean " + Quoted(nearest) + "?");
}

}  // namespace

std::unordered_map<const Unit*, const Form*> UnitsUsedBy(const Program& program,
                                                         std::vector<const Unit*> roots) {
  // In a program with threads, any `catch` reads this.
  if (program.threads.in_thread != nullptr) roots.push_back(program.threads.in_thread->initializer);
  std::unordered_map<const Unit*, const Form*> reached;
  for (const Unit* root : roots) reached[root] = nullptr;
  for (std::size_t next = 0; next < roots.size(); ++next) {
    const Unit* user = roots[next];
    const Form* inherited = user->origin == Origin::kProgram ? nullptr : reached[user];
    for (const auto& [unit, name] : user->uses) {
      if (reached.emplace(unit, inherited != nullptr ? inherited : name).second)
        roots.push_back(unit);
    }
  }
  return reached;
}

const Unit& LibraryFunction(const Program& program, std::string_view name) {
  const auto found =
      std::find_if(program.units.begin(), program.units.end(), [&](const Unit& unit) {
        return unit.origin != Origin::kProgram && unit.lambda->name == name;
      });
  if (found == program.units.end()) throw CompileError("the library lacks " + Quoted(name));
  return *found;
}

void CheckAllNames(const Program& program, const Vocabulary& vocabulary) {
  for (const Unit& unit : program.units) {
    if (unit.origin != Origin::kProgram) continue;
    for (const Fault& fault : unit.faults) {
      if (fault.missing_builtin.empty())
        throw CompileError(fault.name->at, DescribeUnknown(fault, program, vocabulary));
    }
  }
}

std::vector<Lambda*> Reach(const Program& program, const Vocabulary& vocabulary, const Unit* test) {
  std::vector<const Unit*> roots;
  for (const Unit& unit : program.units) {
    if (unit.role == Unit::Role::kStatement || &unit == test) roots.push_back(&unit);
    if (&unit == test) break;
  }
  const auto reached = UnitsUsedBy(program, std::move(roots));
  // The simulated box stands in for each builtin that only the library can name.
  const bool is_simulated = std::any_of(reached.begin(), reached.end(), [](const auto& it) {
    return it.first->lambda->name == "$open-box";
  });

  std::vector<Lambda*> statements;
  std::optional<MissingBuiltin> missing;
  for (const Unit& unit : program.units) {
    if (!reached.contains(&unit)) continue;
    if (unit.role != Unit::Role::kFunction && &unit != test) statements.push_back(unit.lambda);
    for (const Fault& fault : unit.faults) {
      if (fault.missing_builtin.empty()) {
        throw CompileError(fault.name->at, DescribeUnknown(fault, program, vocabulary));
      }
      if (missing || (is_simulated && fault.name->text.starts_with('$'))) continue;
      const Form* asked = unit.origin == Origin::kProgram ? nullptr : reached.at(&unit);
      missing =
          asked == nullptr
              ? MissingBuiltin(fault.name->at, fault.missing_builtin)
              : MissingBuiltin(asked->at, vocabulary.target().Lacks(asked->text, fault.name->text));
    }
  }
  if (missing) throw MissingBuiltin(*missing);
  if (test != nullptr) statements.push_back(test->lambda);
  return statements;
}

}  // namespace hh::compiler
