#include "compiler/front/expander.h"

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include "compiler/front/macro_rule.h"
#include "compiler/ir/limits.h"

namespace hh::compiler {
namespace {

// The macro rules in scope. They are indexed by the symbol that a form must be, or start with, to
// match them.
class RuleTable {
 public:
  std::size_t size() const { return rules_.size(); }

  void Add(const Form& definition) {
    buckets_[KeyOf(rules_.emplace_back(definition).pattern())].push_back(rules_.size() - 1);
  }

  void KeepOldest(std::size_t count) {
    for (; rules_.size() > count; rules_.pop_back()) {
      buckets_[KeyOf(rules_.back().pattern())].pop_back();
    }
  }

  const MacroRule* NewestMatch(const Form& form, bool skips_library,
                               MacroWorkspace& workspace) const {
    std::size_t newest = 0;  // The rule's index plus 1, or 0 for none.
    for (const std::string_view name : {KeyOf(form), kAnySymbol}) {
      const auto bucket = buckets_.find(name);
      if (bucket == buckets_.end()) continue;
      for (auto i = bucket->second.rbegin(); i != bucket->second.rend() && *i >= newest; ++i) {
        if (skips_library && rules_[*i].is_from_library()) continue;
        if (rules_[*i].Matches(form, workspace)) newest = *i + 1;
      }
    }
    return newest == 0 ? nullptr : &rules_[newest - 1];
  }

  static std::string_view KeyOf(const Form& form) {
    const Form& key = form.items.empty() ? form : *form.items[0];
    const bool is_name = key.IsSymbol() && !IsPatternVariable(key) && !key.IsSymbol(kEllipsis);
    return is_name ? key.text : kAnySymbol;
  }

 private:
  static constexpr std::string_view kAnySymbol{};

  std::deque<MacroRule> rules_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> buckets_;
};

// Returns the name that a `def` or `set` binds, and an empty name for any other form.
std::string_view NameBoundBy(const Form& form) {
  if (form.items.size() < 2 || !(form.StartsWith("def") || form.StartsWith("set"))) return {};
  return RuleTable::KeyOf(*form.items[1]);
}

class Expander {
 public:
  Expander(const PredefinedNames& predefined, Forms& forms,
           const std::function<bool(const Source&)>& wants_tests)
      : predefined_(predefined), forms_(forms), workspace_{forms, 0}, wants_tests_(wants_tests) {}

  Expanded Run(FormSpan program) {
    for (const Form* form : program) NoteDefinition(*form);
    std::size_t work_allowed = kBaseMacroWork;
    for (const Form* form : program) {
      if (!form->at.source->is_library()) work_allowed += kMacroWorkPerForm * form->size;
    }
    workspace_.work_left = work_allowed;
    for (const Form* form : program) {
      const Source& source = *form->at.source;
      // The library's forms come first. Their work does not count against the program's limit.
      if (source.is_library()) workspace_.work_left = work_allowed;

      ExpandStatement(form, 0, [&](const Form* rewritten, std::size_t depth) {
        if (const auto expects = TestKindOf(*rewritten, source)) {
          if (wants_tests_(source)) AddTest(*rewritten, *expects);
          return;
        }
        NoteDefinition(*rewritten);  // A macro may have produced it.
        const Form* expanded = ExpandParts(rewritten, depth, false);
        NoteDefinition(*expanded);  // A macro may have produced the name in a `set`.
        result_.forms.push_back({expanded, OriginOf(source)});
      });
    }
    for (const auto& [name, expects] : TestForms()) {
      if (ProgramDefines(name) || result_.macro_names.contains(name))
        result_.redefined_test_forms.insert(name);
    }
    return std::move(result_);
  }

 private:
  using Expects = TestHeader::Expects;

  static Origin OriginOf(const Source& source) {
    return source.is_library() ? Origin::kLibrary : Origin::kProgram;
  }

  void NoteDefinition(const Form& top_level) {
    const std::string_view name = NameBoundBy(top_level);
    if (name.empty() || !IsInProgram(top_level.at)) return;
    (top_level.StartsWith("def") ? program_functions_ : program_globals_).insert(name);
  }

  bool ProgramDefines(std::string_view name) const {
    return program_functions_.contains(name) || program_globals_.contains(name);
  }

  // Whether a top-level definition of the program hides the library's macros for `form`. A variable
  // does not hide a macro in the head of a list, so (set max 9) (max 1 2) still gives 2. A name
  // that a library macro has put into the program always means the library's macro.
  bool IsShadowed(const Form& form) const {
    const Form& name = form.items.empty() ? form : *form.items[0];
    if (!name.IsSymbol() || name.is_from_library) return false;
    return form.IsSymbol() ? ProgramDefines(name.text) : program_functions_.contains(name.text);
  }

  // Returns nothing unless `form` defines a test. A program may shadow the names of the test forms,
  // which Hedgehog 2 did not have.
  std::optional<Expects> TestKindOf(const Form& form, const Source& source) const {
    const auto kind = TestForms().find(RuleTable::KeyOf(form));
    if (!form.IsList() || kind == TestForms().end()) return std::nullopt;
    if (!source.is_library() && ProgramDefines(kind->first)) return std::nullopt;
    return kind->second;
  }

  void AddTest(const Form& form, Expects expects) {
    const bool has_text = expects != Expects::kChecks;
    const std::size_t body = has_text ? 3 : 2;
    if (form.items.size() <= body || !form.items[1]->IsSymbol() ||
        (has_text && form.items[2]->kind != FormKind::kString)) {
      throw CompileError(form.at, "expected (" + std::string(form.items[0]->text) + " NAME " +
                                      (has_text ? "\"TEXT\" " : "") + "FORM...)");
    }
    if (expects == Expects::kError && form.items[2]->text.empty()) {
      throw CompileError(form.items[2]->at, "say which error the test expects");
    }
    const TestHeader header{form.items[1]->text, expects, has_text ? form.items[2]->text : ""};
    result_.forms.push_back(
        {ExpandParts(Do(form.at, form.From(body)), 0, false), OriginOf(*form.at.source), header});
  }

  const Form* Do(Position at, FormSpan body) {
    FormList items{forms_.Symbol(at, "do")};
    items.insert(items.end(), body.begin(), body.end());
    return forms_.List(at, std::move(items));
  }

  // Rewrites `form` until no rule matches, or until a rule gives several results.
  FormList ExpandOutermost(const Form* form, std::size_t depth) {
    if (depth > kMaxNesting) {
      throw CompileError(form->at, "macro expansion nests more than " +
                                       std::to_string(kMaxNesting) + " deep; is it endless?");
    }
    for (std::size_t step = 0; step < kMaxMacroSteps; ++step) {
      if (form->verbatim || form->StartsWith("def-syntax")) return {form};
      const MacroRule* rule = rules_.NewestMatch(*form, IsShadowed(*form), workspace_);
      if (rule == nullptr) return {form};
      FormList results = rule->Rewrite(*form, workspace_);
      if (results.size() > 1) return results;
      form = results[0];
    }
    throw CompileError(form->at, "macro expansion has not ended after " +
                                     std::to_string(kMaxMacroSteps) + " steps; is it endless?");
  }

  // Expands the outermost macros of a form that stands in a sequence, where a macro may give
  // several forms or define rules. Calls `accept` with each resulting form and its depth.
  void ExpandStatement(const Form* form, std::size_t depth,
                       const std::function<void(const Form*, std::size_t)>& accept) {
    const FormList results = ExpandOutermost(form, depth);
    if (results.size() > 1) {
      for (const Form* result : results) ExpandStatement(result, depth + 1, accept);
    } else if (results[0]->StartsWith("def-syntax")) {
      Define(*results[0]);
    } else {
      accept(results[0], depth);
    }
  }

  void Define(const Form& definition) {
    workspace_.Charge(definition.at, definition.size);
    rules_.Add(definition);
    const Form& pattern = *definition.items[1];
    if (pattern.IsSymbol()) predefined_.CheckBindable(pattern);
    result_.macro_names.emplace(RuleTable::KeyOf(pattern), definition.at);
  }

  const Form* ExpandForm(const Form* form, std::size_t depth, bool quoted) {
    const FormList results = ExpandOutermost(form, depth);
    return ExpandParts(results.size() == 1 ? results[0] : Do(form->at, results), depth, quoted);
  }

  const Form* Unexpanded(const Form* form) {
    workspace_.Charge(form->at, form->size);
    return form;
  }

  const Form* ExpandParts(const Form* form, std::size_t depth, bool quoted) {
    if (form->items.empty() || form->verbatim || form->StartsWith("def-syntax")) {
      return Unexpanded(form);
    }
    workspace_.Charge(form->at, 1);
    FormList items{ExpandForm(form->items[0], depth + 1, quoted)};
    const Form& head = *items[0];
    const bool has_header = head.IsSymbol("def") || head.IsSymbol("fn");
    if (has_header && form->items.size() > 1) items.push_back(Unexpanded(form->items[1]));

    const FormSpan rest = form->From(items.size());
    if (!quoted && (has_header || head.IsSymbol("do"))) {
      ExpandBody(rest, depth + 1, items);
    } else {
      for (const Form* item : rest) {
        items.push_back(ExpandForm(item, depth + 1, quoted || head.IsSymbol("quote")));
      }
    }
    return items == form->items ? form : forms_.List(form->at, std::move(items));
  }

  void ExpandBody(FormSpan body, std::size_t depth, FormList& items) {
    const std::size_t outer_rules = rules_.size();
    const std::size_t before = items.size();
    for (const Form* form : body) {
      ExpandStatement(form, depth, [&](const Form* rewritten, std::size_t at_depth) {
        items.push_back(ExpandParts(rewritten, at_depth, false));
      });
    }
    // A body that only defines macros would now be empty, which is an error. It gets the value nil.
    if (!body.empty() && items.size() == before) items.push_back(forms_.List(body[0]->at, {}));
    rules_.KeepOldest(outer_rules);
  }

  const PredefinedNames& predefined_;
  Forms& forms_;
  MacroWorkspace workspace_;
  const std::function<bool(const Source&)>& wants_tests_;
  RuleTable rules_;
  // The names that the program binds at its top level with `def`, and with `set`.
  std::set<std::string_view> program_functions_;
  std::set<std::string_view> program_globals_;
  Expanded result_;
};

}  // namespace

const std::map<std::string_view, TestHeader::Expects>& TestForms() {
  using Expects = TestHeader::Expects;
  static const std::map<std::string_view, Expects> kForms{{"def-test", Expects::kChecks},
                                                          {"def-error-test", Expects::kError},
                                                          {"def-output-test", Expects::kOutput}};
  return kForms;
}

Expanded Expand(FormSpan program, const PredefinedNames& predefined, Forms& forms,
                const std::function<bool(const Source&)>& wants_tests) {
  return Expander(predefined, forms, wants_tests).Run(program);
}

}  // namespace hh::compiler
