#include "compiler/front/macro_rule.h"

#include <algorithm>
#include <string>
#include <unordered_map>

#include "compiler/front/long_forms.h"
#include "compiler/ir/limits.h"

namespace hh::compiler {
namespace {

using Names = std::set<std::string_view>;

constexpr std::size_t kVisitsPerForm = 32;
constexpr std::size_t kVisitsPerLookup = 4;

bool IsQuote(const Form& form) { return form.StartsWith("quote") && form.items.size() == 2; }

std::size_t FixedItems(const Form& pattern) {
  return pattern.items.size() - (pattern.HasEllipsis() ? 2 : 0);
}

void CheckPattern(const Form& pattern, Names& variables) {
  if (IsPatternVariable(pattern) && !variables.insert(pattern.text).second) {
    throw CompileError(pattern.at, Quoted(pattern.text) + " appears twice in one pattern");
  }
  if (pattern.HasEllipsis() && !IsPatternVariable(*pattern.items.back())) {
    throw CompileError(pattern.items.back()->at, "in a pattern, '...' needs a '?' variable");
  }
  for (const Form* item : pattern.items) CheckPattern(*item, variables);
}

void CollectUses(const Form& result, bool in_quote, Names& quoted, Names& evaluated) {
  if (IsPatternVariable(result)) (in_quote ? quoted : evaluated).insert(result.text);
  if (result.StartsWith("#'")) return;
  for (const Form* item : result.items) {
    CollectUses(*item, in_quote || IsQuote(result), quoted, evaluated);
  }
}

// Adds the number of forms that it visits to `work`.
bool Match(const Form& pattern, const Form& form, std::size_t& work) {
  ++work;
  if (IsPatternVariable(pattern)) return true;
  if (pattern.kind != form.kind) return false;
  if (!pattern.IsList()) return pattern.number == form.number && pattern.text == form.text;
  const std::size_t fixed = FixedItems(pattern);
  if (pattern.HasEllipsis() ? form.items.size() < fixed : form.items.size() != fixed) return false;
  if (pattern.HasEllipsis() && pattern.items.back()->IsSymbol(kManyForms) &&
      pattern.at.source->is_library() && form.items.size() < kMinFormsOfMany) {
    return false;
  }
  for (std::size_t i = 0; i < fixed; ++i) {
    if (!Match(*pattern.items[i], *form.items[i], work)) return false;
  }
  return true;
}

// One use of a rule: binds the variables of its pattern, and substitutes them into its results.
class Expansion {
 public:
  Expansion(Position at, std::string_view name, const Names& kept_verbatim,
            MacroWorkspace& workspace)
      : at_(at),
        name_(name),
        kept_verbatim_(kept_verbatim),
        workspace_(workspace),
        forms_(workspace.forms) {}

  void Bind(const Form& pattern, const Form& form) {
    workspace_.ChargeVisits(at_, kVisitsPerLookup);
    if (IsPatternVariable(pattern)) bindings_[pattern.text] = &form;
    const std::size_t fixed = FixedItems(pattern);
    for (std::size_t i = 0; i < fixed; ++i) Bind(*pattern.items[i], *form.items[i]);
    if (pattern.HasEllipsis()) {
      const FormSpan surplus = form.From(fixed);
      bindings_[pattern.items.back()->text] = List({surplus.begin(), surplus.end()});
    }
  }

  const Form* Substitute(const Form& result, bool in_quote) {
    if (IsPatternVariable(result)) return VerbatimIfQuoted(result, ValueOf(result), in_quote);
    if (!result.IsList()) return Copy(result);
    if (result.StartsWith("#'")) {
      if (result.items.size() != 2) throw CompileError(result.at, "#' takes exactly one form");
      return Copy(*result.items[1]);
    }
    const bool splices = result.HasEllipsis() && bindings_.contains(result.items.back()->text);
    FormList items;
    for (const Form* item : result.From(0).first(result.items.size() - (splices ? 2 : 0))) {
      items.push_back(Substitute(*item, in_quote || IsQuote(result)));
    }
    if (splices) Splice(*result.items.back(), in_quote, items);
    if (result.StartsWith("##")) return Join(items);
    if (result.StartsWith("$flat-cond")) return Flat(FlatCond, items);
    if (result.StartsWith("$flat-let")) return Flat(FlatLet, items);
    if (result.at.source->is_library()) return List(std::move(items));
    workspace_.Charge(at_, 2 + items.size() / 8);
    Position at = at_;
    at.macro = forms_.Add({FormKind::kSymbol, result.at, 0, name_});
    return forms_.List(at, std::move(items));
  }

 private:
  const Form* List(FormList items) {
    workspace_.Charge(at_, 1 + items.size() / 8);
    return forms_.List(at_, std::move(items));
  }

  const Form* Flat(decltype(FlatCond) flatten, FormSpan items) {
    const std::size_t before = forms_.count();
    const Form* flat = flatten(forms_, at_, items.subspan(1));
    workspace_.Charge(at_, forms_.count() - before);
    return flat;
  }

  const Form* Copy(const Form& form) {
    workspace_.Charge(at_, 1 + form.items.size() / 8);
    Form copy = form;
    copy.at = at_;
    for (const Form*& item : copy.items) item = Copy(*item);
    return forms_.Add(std::move(copy));
  }

  const Form* ValueOf(const Form& variable) {
    workspace_.ChargeVisits(at_, kVisitsPerLookup + variable.text.size() / 16);
    if (const auto bound = bindings_.find(variable.text); bound != bindings_.end()) {
      return bound->second;
    }
    const Form*& value = fresh_[variable.text];
    if (value == nullptr) {
      workspace_.Charge(at_, 1 + variable.text.size() / 64);
      // A variable that the pattern does not bind stands for a fresh symbol. No symbol in any
      // source starts with `$` and a digit, so this one is unique.
      value = forms_.Symbol(
          at_, "$" + std::to_string(++workspace_.fresh_symbols) + std::string(variable.text));
    }
    return value;
  }

  const Form* VerbatimIfQuoted(const Form& variable, const Form* value, bool in_quote) {
    if (!in_quote || !kept_verbatim_.contains(variable.text)) return value;
    workspace_.Charge(at_, 1 + value->items.size() / 8);
    Form copy = *value;
    copy.verbatim = true;
    return forms_.Add(std::move(copy));
  }

  void Splice(const Form& variable, bool in_quote, FormList& items) {
    const Form* list = ValueOf(variable);
    if (!list->IsList()) {
      throw CompileError(list->at, "the macro splices this in as " + Quoted(variable.text) +
                                       ", so it must be a list");
    }
    for (const Form* item : list->items)
      items.push_back(VerbatimIfQuoted(variable, item, in_quote));
  }

  const Form* Join(FormSpan items) {
    if (items.size() < 2) throw CompileError(at_, "## needs at least one symbol to join");
    std::string name;
    for (const Form* part : items.subspan(1)) {
      if (!part->IsSymbol()) throw CompileError(part->at, "## joins only symbols");
      workspace_.Charge(at_, 1 + part->text.size() / 64);
      name += part->text;
      if (name.size() > kMaxJoinedBytes) {
        throw CompileError(
            at_, "a name that ## joins grows past " + std::to_string(kMaxJoinedBytes) + " bytes");
      }
    }
    return forms_.Symbol(at_, std::move(name));
  }

  Position at_;
  std::string_view name_;
  const Names& kept_verbatim_;
  MacroWorkspace& workspace_;
  Forms& forms_;
  std::unordered_map<std::string_view, const Form*> bindings_;
  std::unordered_map<std::string_view, const Form*> fresh_;
};

}  // namespace

void MacroWorkspace::Charge(Position at, std::size_t forms_touched) {
  if (forms_touched > work_left) {
    throw CompileError(at, "macro expansion grows past its limit here; is it endless?");
  }
  work_left -= forms_touched;
}

void MacroWorkspace::ChargeVisits(Position at, std::size_t count) {
  uncharged_visits += count;
  Charge(at, uncharged_visits / kVisitsPerForm);
  uncharged_visits %= kVisitsPerForm;
}

bool IsPatternVariable(const Form& form) { return form.IsSymbol() && form.text.starts_with('?'); }

MacroRule::MacroRule(const Form& definition) : is_from_library_(!IsInProgram(definition.at)) {
  if (definition.items.size() < 3) {
    throw CompileError(definition.at, "expected (def-syntax PATTERN RESULT...)");
  }
  if (definition.HasEllipsis()) {
    throw CompileError(definition.at, "a result cannot be only a splice; put it in (do ... ?r)");
  }
  pattern_ = definition.items[1];
  results_ = definition.From(2);
  Names variables;
  CheckPattern(*pattern_, variables);
  Names quoted;
  Names evaluated;
  for (const Form* result : results_) CollectUses(*result, false, quoted, evaluated);
  std::set_intersection(quoted.begin(), quoted.end(), evaluated.begin(), evaluated.end(),
                        std::inserter(kept_verbatim_, kept_verbatim_.end()));
}

bool MacroRule::Matches(const Form& form, MacroWorkspace& workspace) const {
  std::size_t work = 0;
  const bool matches = Match(*pattern_, form, work);
  workspace.ChargeVisits(form.at, work);
  return matches;
}

FormList MacroRule::Rewrite(const Form& form, MacroWorkspace& workspace) const {
  const Form& name = pattern_->items.empty() ? *pattern_ : *pattern_->items[0];
  Expansion expansion(form.at, name.text, kept_verbatim_, workspace);
  expansion.Bind(*pattern_, form);
  FormList results;
  for (const Form* result : results_) results.push_back(expansion.Substitute(*result, false));
  return results;
}

}  // namespace hh::compiler
