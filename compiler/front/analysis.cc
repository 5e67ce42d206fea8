#include "compiler/front/analysis.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "compiler/front/operator_call.h"
#include "compiler/front/scope.h"
#include "compiler/ir/limits.h"
#include "vm/milestone.h"

namespace hh::compiler {
namespace {

using Exprs = std::vector<Expr*>;

void Expect(bool well_formed, const Form& form, std::string_view shape) {
  if (!well_formed) throw CompileError(form.at, "expected " + std::string(shape));
}

std::string CountOfArguments(const Operator& callee) {
  const std::string least = std::to_string(callee.least);
  if (callee.least == callee.most) return least + (callee.least == 1 ? " argument" : " arguments");
  return least + " to " + std::to_string(callee.most) + " arguments";
}

class Analysis {
 public:
  Analysis(const Vocabulary& vocabulary, bool is_test_build, Program& program)
      : vocabulary_(vocabulary), is_test_build_(is_test_build), program_(program) {}

  void Run(const Expanded& expanded) {
    program_.macro_names = expanded.macro_names;
    for (const TopLevelForm& top : expanded.forms) Declare(top);
    for (std::size_t i = 0; i < expanded.forms.size(); ++i) {
      const std::size_t first = program_.lambdas.size();
      Unit& unit = program_.units[i];
      Define(expanded.forms[i], unit);
      if (!unit.test) continue;
      unit.lambda->body = After(Milestone::kTestBegins, unit.lambda->body);
      unit.lambda->test = unit.test->name;
      for (std::size_t id = first; id < program_.lambdas.size(); ++id)
        program_.lambdas[id].test = unit.test->name;
    }
    program_.unused_names.assign(unused_.begin(), unused_.end());
    const Form suspended{FormKind::kSymbol, {}, 0, kSuspended};
    const Form caught{FormKind::kSymbol, {}, 0, kCaught};
    FormList quoted{&suspended, &caught};
    for (const Expr& expr : program_.exprs) {
      if (expr.datum != nullptr) quoted.push_back(expr.datum);
    }
    program_.constants.AddSymbolsOf(quoted);
    for (Expr& expr : program_.exprs) {
      if (expr.datum != nullptr) expr.constant = program_.constants.Quote(*expr.datum);
    }
  }

 private:
  // Where an expression stands.
  struct Place {
    Place Operand() const { return {lambda, in_function, false, depth + 1}; }
    Place Inner() const { return {lambda, in_function, is_tail, depth + 1}; }

    Lambda* lambda;
    bool in_function;
    bool is_tail;
    std::size_t depth;
  };

  void Declare(const TopLevelForm& top) {
    const Form& form = *top.form;
    if (form.StartsWith("def")) {
      Unit& unit =
          program_.units.emplace_back(Unit{Unit::Role::kFunction, top.origin, DeclareDef(form)});
      scope_.DeclareFunction(*form.items[1]->items[0], unit);
      program_.top_level_names.insert(unit.lambda->name);
      return;
    }
    const Unit::Role role = top.test ? Unit::Role::kTest : Unit::Role::kStatement;
    Unit& unit = program_.units.emplace_back(
        Unit{role, top.origin, program_.NewLambda("", form.at), top.test});
    if (!form.StartsWith("set")) return;
    const bool in_library = top.origin != Origin::kProgram;
    Global*& global = scope_.GlobalNamed(NameSetBy(form), in_library);
    if (global == nullptr) global = &program_.globals.emplace_back();
    program_.top_level_names.insert(NameSetBy(form));
    if (in_library) {
      unit.role = Unit::Role::kLibraryGlobal;
      global->initializer = &unit;
    }
  }

  void Define(const TopLevelForm& top, Unit& unit) {
    const Form& form = *top.form;
    unit_ = &unit;
    in_library_ = top.origin != Origin::kProgram;
    const Place place{unit.lambda, false, false, 0};
    if (unit.role == Unit::Role::kFunction) {
      DefineLambda(*unit.lambda, form.items[1]->From(1), form.From(2), place);
    } else if (form.StartsWith("set")) {
      unit.lambda->body = Make(ExprKind::kSetGlobal, form, {Analyse(*form.items[2], place)});
      unit.lambda->body->global = scope_.GlobalNamed(NameSetBy(form), in_library_);
      unit.lambda->body->global->is_set = true;
    } else {
      unit.lambda->body = Analyse(form, place);
    }
  }

  std::string_view NameSetBy(const Form& form) const {
    Expect(form.items.size() == 3, form, "(set NAME VALUE)");
    vocabulary_.CheckBindable(*form.items[1]);
    return form.items[1]->text;
  }

  Lambda* DeclareDef(const Form& form) {
    Expect(form.items.size() >= 3 && !form.items[1]->items.empty(), form,
           "(def (NAME PARAMETER...) FORM...); use set for a variable");
    const Form& name = *form.items[1]->items[0];
    vocabulary_.CheckBindable(name);
    return DeclareLambda(name.text, form, form.items[1]->From(1));
  }

  Lambda* DeclareLambda(std::string_view name, const Form& form, FormSpan parameters) {
    Lambda* lambda = program_.NewLambda(name, form.at);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i]->IsSymbol(kEllipsis) && i + 2 == parameters.size()) {
        lambda->has_rest = true;
        continue;
      }
      vocabulary_.CheckBindable(*parameters[i]);
      lambda->parameters.push_back(program_.NewVariable(lambda));
    }
    if (lambda->arity() > kMaxArguments) {
      throw CompileError(form.at, "more than " + std::to_string(kMaxArguments) + " parameters");
    }
    return lambda;
  }

  void DefineLambda(Lambda& lambda, FormSpan parameters, FormSpan body, Place place) {
    const std::size_t mark = scope_.Mark();
    auto variable = lambda.parameters.begin();
    for (const Form* name : parameters) {
      if (!name->IsSymbol(kEllipsis)) scope_.Bind(name->text, {.variable = *variable++});
    }
    lambda.body = AnalyseSequence(body, {&lambda, true, true, place.depth + 1});
    scope_.UnbindTo(mark);
  }

  Expr* Make(ExprKind kind, const Form& form, Exprs items = {}) {
    return program_.Add({kind, form.at, std::move(items)});
  }

  Expr* Refer(ExprKind kind, const Form& form, Lambda* lambda, Exprs items = {}) {
    return program_.Add({.kind = kind, .at = form.at, .items = std::move(items), .lambda = lambda});
  }

  Expr* After(Milestone milestone, Expr* expr) {
    const Operator& mark = vocabulary_.operators().at("$milestone");
    if (!is_test_build_ || !mark.builtin->number) return expr;
    Expr* number = program_.Integer(expr->at, static_cast<std::int32_t>(milestone));
    Expr* call = CallOperator(program_, vocabulary_, nullptr, expr->at, mark, {number});
    return program_.Add({ExprKind::kSequence, expr->at, {call, expr}});
  }

  Expr* AnalyseSequence(FormSpan body, Place place) {
    const std::size_t mark = scope_.Mark();
    // A local function is visible from the start. Of two with one name, the second takes over
    // where it stands.
    std::vector<Lambda*> defs(body.size());
    for (std::size_t i = body.size(); i-- > 0;) {
      if (!body[i]->StartsWith("def")) continue;
      defs[i] = DeclareDef(*body[i]);
      scope_.Bind(defs[i]->name, {.lambda = defs[i]});
    }
    Exprs items;
    for (std::size_t i = 0; i < body.size(); ++i) {
      const Form& form = *body[i];
      const bool is_last = i + 1 == body.size();
      const Place inner = is_last ? place.Inner() : place.Operand();
      if (Lambda* lambda = defs[i]) {
        scope_.Bind(lambda->name, {.lambda = lambda});
        DefineLambda(*lambda, form.items[1]->From(1), form.From(2), inner);
        if (is_last) items.push_back(Refer(ExprKind::kClosure, form, lambda));
      } else if (form.StartsWith("set")) {
        AnalyseLocalSet(form, is_last, inner, items);
      } else {
        items.push_back(Analyse(form, inner));
      }
    }
    scope_.UnbindTo(mark);
    return items.size() == 1 ? items[0] : Make(ExprKind::kSequence, *body[0], std::move(items));
  }

  void AnalyseLocalSet(const Form& form, bool is_last, Place place, Exprs& items) {
    const std::string_view name = NameSetBy(form);
    Expr* value = Analyse(*form.items[2], place);
    if (is_last) {
      items.push_back(value);
    } else if (value->kind == ExprKind::kClosure) {
      // The name stands for the function itself, so it is called directly and gets its captured
      // values at each use.
      scope_.Bind(name, {.lambda = value->lambda, .name = NameToWatch(form)});
    } else {
      Variable* variable = program_.NewVariable(place.lambda);
      items.push_back(program_.Bind(variable, value));
      scope_.Bind(name, {.variable = variable, .name = NameToWatch(form)});
    }
  }

  // Only of a `set` or `let` as written: other macros, such as `def-state`, need names for effects.
  const Form* NameToWatch(const Form& set) {
    const Form* name = set.items[1];
    const std::string_view written = set.at.source->text().substr(set.at.offset);
    const bool is_watched = !in_library_ && !name->text.starts_with('_') &&
                            set.at.macro == nullptr &&
                            (written.starts_with("(set ") || written.starts_with("(let "));
    // A macro may repeat the form, and then one use anywhere will do.
    if (is_watched && watched_.insert(name).second) unused_.insert(name);
    return name;
  }

  Expr* Analyse(const Form& form, Place place) {
    if (place.depth > 2 * kMaxNesting) FailTooDeep(form.at);
    if (form.IsSymbol()) return AnalyseName(form, place);
    if (form.items.empty()) return Quote(form);
    const Form& head = *form.items[0];
    if (!head.IsSymbol()) return AnalyseCall(form, place);
    const auto special = Vocabulary::specials().find(head.text);
    if (special != Vocabulary::specials().end())
      return AnalyseSpecial(special->second, form, place);
    if (IsRunThreads(head, place)) return AnalyseThreads(form, place);
    const Operator* callee = FindOperator(head, place);
    return callee != nullptr ? AnalyseOperatorCall(*callee, form, place) : AnalyseCall(form, place);
  }

  Exprs AnalyseOperands(FormSpan forms, Place place) {
    Exprs items;
    for (const Form* form : forms) items.push_back(Analyse(*form, place.Operand()));
    return items;
  }

  Expr* Quote(const Form& datum) {
    if (datum.kind == FormKind::kInteger) return program_.Integer(datum.at, datum.number);
    if (datum.IsList() && datum.items.empty()) return Make(ExprKind::kNil, datum);
    if (datum.IsSymbol("t")) return Make(ExprKind::kTrue, datum);
    return program_.Add({.kind = ExprKind::kDatum, .at = datum.at, .datum = &datum});
  }

  Binding Find(const Form& name, Place place) const {
    return scope_.Find(name, {in_library_, place.in_function});
  }

  void Record(Fault fault) {
    const bool is_new = std::none_of(unit_->faults.begin(), unit_->faults.end(), [&](auto& old) {
      return old.missing_builtin.empty() == fault.missing_builtin.empty() &&
             old.name->text.starts_with('$') == fault.name->text.starts_with('$');
    });
    if (!is_new) return;
    fault.locals = scope_.locals();
    unit_->faults.push_back(std::move(fault));
  }

  // The primitive or builtin that `name` means here. One that the target lacks leaves a fault.
  const Operator* FindOperator(const Form& name, Place place) {
    const auto found = vocabulary_.operators().find(name.text);
    if (found == vocabulary_.operators().end() || Find(name, place).IsKnown()) return nullptr;
    const Operator& callee = found->second;
    if (callee.builtin != nullptr && !callee.builtin->number) {
      Record({&name, vocabulary_.target().Lacks(name.text, name.text)});
    }
    return &callee;
  }

  Expr* AnalyseName(const Form& name, Place place) {
    if (name.IsSymbol(kEllipsis)) {
      throw CompileError(name.at, "'...' belongs in parameter lists and macros; use apply here");
    }
    if (name.IsSymbol("nil")) return Make(ExprKind::kNil, name);
    if (name.IsSymbol("t")) return Make(ExprKind::kTrue, name);
    if (name.IsSymbol("and") || name.IsSymbol("or")) return OperatorAsValue(name, nullptr);
    if (Vocabulary::specials().contains(name.text) || IsRunThreads(name, place)) {
      throw CompileError(name.at, Quoted(name.text) + " is not a value");
    }
    if (const Operator* callee = FindOperator(name, place)) return OperatorAsValue(name, callee);

    const Binding binding = Find(name, place);
    if (binding.unit != nullptr) unit_->uses.push_back({binding.unit, &name});
    unused_.erase(binding.name);
    if (binding.variable != nullptr) return program_.Local(name.at, binding.variable);
    if (binding.lambda != nullptr) return Refer(ExprKind::kClosure, name, binding.lambda);
    if (binding.global != nullptr) {
      return program_.Add({.kind = ExprKind::kGlobal, .at = name.at, .global = binding.global});
    }
    const bool is_absent = vocabulary_.IsAbsentUnixName(name.text);
    if (is_absent && (!in_library_ || unit_->test)) program_.absent_unix_names.push_back(&name);
    Record({&name, is_absent ? vocabulary_.target().Lacks(name.text, name.text) : ""});
    return Make(ExprKind::kNil, name);
  }

  // The library's function, if it has one, on account of `cause`.
  Lambda* UseLibrary(std::string_view name, const Form& cause) {
    const Unit* unit = scope_.LibraryFunction(name);
    if (unit == nullptr) return nullptr;
    unit_->uses.push_back({unit, &cause});
    return unit->lambda;
  }

  // For a name that takes any number of arguments, the library has a function called `$name`.
  Expr* OperatorAsValue(const Form& name, const Operator* callee) {
    const bool is_standard =
        callee == nullptr || callee->builtin == nullptr || callee->builtin->reserved;
    if (Lambda* written = is_standard ? UseLibrary("$" + std::string(name.text), name) : nullptr) {
      return Refer(ExprKind::kClosure, name, written);
    }
    if (callee == nullptr || callee->least != callee->most) {
      throw CompileError(name.at, Quoted(name.text) + " cannot be used as a value; wrap it in fn");
    }
    Lambda*& wrapper = wrappers_[callee];
    if (wrapper == nullptr) {
      wrapper = program_.NewLambda(name.text, {});
      Exprs arguments;
      while (arguments.size() < callee->least) {
        wrapper->parameters.push_back(program_.NewVariable(wrapper));
        arguments.push_back(program_.Local({}, wrapper->parameters.back()));
      }
      wrapper->body = CallOperator(program_, vocabulary_, wrapper, {}, *callee, arguments);
    }
    return Refer(ExprKind::kClosure, name, wrapper);
  }

  Expr* AnalyseOperatorCall(const Operator& callee, const Form& form, Place place) {
    const std::size_t count = form.items.size() - 1;
    // A chain of comparisons nests as it is lowered.
    if (callee.shape == Operator::Shape::kCompare && count > 2) place.depth += 2 * count;
    if (count < callee.least || count > callee.most) {
      throw CompileError(form.at, Quoted(form.items[0]->text) + " takes " +
                                      CountOfArguments(callee) + ", not " + std::to_string(count));
    }
    Exprs operands = AnalyseOperands(form.From(1), place);
    if (callee.builtin != nullptr && !callee.builtin->number) {
      return Refer(ExprKind::kCall, form, UseLibrary("$outside-the-box", *form.items[0]));
    }
    Expr* call =
        CallOperator(program_, vocabulary_, place.lambda, form.at, callee, std::move(operands));
    return form.StartsWith("panic") ? After(Milestone::kPanicBegins, call) : call;
  }

  Expr* AnalyseCall(const Form& form, Place place) {
    Exprs items = AnalyseOperands(form.items, place);
    const std::size_t count = items.size() - 1;
    Lambda* callee = items[0]->kind == ExprKind::kClosure ? items[0]->lambda : nullptr;
    if (callee == nullptr ||
        (callee->has_rest ? count < callee->arity() : count != callee->arity())) {
      if (count <= kMaxArguments) return Make(ExprKind::kCallValue, form, std::move(items));
      throw CompileError(form.at, "more than " + std::to_string(kMaxArguments) + " arguments");
    }
    const auto rest = items.begin() + static_cast<std::ptrdiff_t>(1 + callee->arity());
    Exprs arguments(items.begin() + 1, rest);
    if (callee->has_rest) {
      arguments.push_back(rest == items.end()
                              ? Make(ExprKind::kNil, form)
                              : program_.Instruction(form.at, Op::kList, {rest, items.end()},
                                                     count - callee->arity()));
    }
    return Refer(ExprKind::kCall, form, callee, std::move(arguments));
  }

  Expr* AnalyseSpecial(Special special, const Form& form, Place place) {
    const FormSpan parts = form.From(1);
    switch (special) {
      case Special::kQuote:
        Expect(parts.size() == 1, form, "(quote FORM)");
        return Quote(*parts[0]);
      case Special::kIf:
        Expect(parts.size() == 2 || parts.size() == 3, form, "(if CONDITION THEN [ELSE])");
        return Make(
            ExprKind::kIf, form,
            {Analyse(*parts[0], place.Operand()), Analyse(*parts[1], place.Inner()),
             parts.size() == 3 ? Analyse(*parts[2], place.Inner()) : Make(ExprKind::kNil, form)});
      case Special::kDo:
        Expect(!parts.empty(), form, "(do FORM...), with at least one form");
        return AnalyseSequence(parts, place);
      case Special::kFn: {
        Expect(parts.size() >= 2 && parts[0]->IsList(), form, "(fn (PARAMETER...) FORM...)");
        Lambda* lambda = DeclareLambda("fn", form, parts[0]->items);
        DefineLambda(*lambda, parts[0]->items, parts.subspan(1), place);
        return Refer(ExprKind::kClosure, form, lambda);
      }
      case Special::kAnd:
      case Special::kOr:
        return AnalyseAndOr(special == Special::kAnd, form, place);
      case Special::kApply:
        Expect(parts.size() == 2, form, "(apply FUNCTION LIST)");
        return program_.Instruction(form.at, Op::kApply, AnalyseOperands(parts, place));
      case Special::kTailcall:
        Expect(parts.size() == 1, form, "(tailcall FORM)");
        if (!place.is_tail) throw CompileError(form.at, "this tailcall is not in tail position");
        return Analyse(*parts[0], place.Inner());
      case Special::kCatch:
        return AnalyseCatch(form, place);
      case Special::kThrow:
        Expect(parts.size() == 1 && parts[0]->IsSymbol(), form, "(throw TAG), with a bare symbol");
        return program_.Add({.kind = ExprKind::kThrow, .at = form.at, .tag = parts[0]->text});
      case Special::kSet:
      case Special::kDef:
      case Special::kDefSyntax:
        throw CompileError(form.at, Quoted(form.items[0]->text) +
                                        " may stand only at the top level or directly in the body "
                                        "of def, fn or do");
      case Special::kSyntaxError:
        throw CompileError(form.at, form.items.back()->text);
      case Special::kAssign: {
        Expect(parts.size() == 2, form, "($assign GLOBAL VALUE)");
        Global* global = Analyse(*parts[0], place.Operand())->global;
        Expect(global != nullptr, *parts[0], "a global");
        return program_.Add({.kind = ExprKind::kSetGlobal,
                             .at = form.at,
                             .items = {Analyse(*parts[1], place.Operand())},
                             .global = global});
      }
      case Special::kNil:
      case Special::kTrue:
      case Special::kOutOfMemory:
        break;
    }
    return AnalyseCall(form, place);
  }

  Expr* AnalyseAndOr(bool is_and, const Form& form, Place place) {
    const FormSpan parts = form.From(1);
    if (parts.empty()) return Make(is_and ? ExprKind::kTrue : ExprKind::kNil, form);
    Exprs items = AnalyseOperands(parts.first(parts.size() - 1), place);
    items.push_back(Analyse(*parts.back(), place.Inner()));
    return Make(is_and ? ExprKind::kAnd : ExprKind::kOr, form, std::move(items));
  }

  Expr* AnalyseCatch(const Form& form, Place place) {
    Expect(form.items.size() == 4 && form.items[2]->IsSymbol(), form,
           "(catch FORM TAG HANDLER), with a bare symbol as the tag");
    Lambda* guarded = program_.NewLambda("catch", form.at);
    guarded->is_protected = true;
    guarded->body = Analyse(*form.items[1], {guarded, place.in_function, false, place.depth + 1});
    Expr* expr =
        Make(ExprKind::kCatch, form,
             {Refer(ExprKind::kCall, form, guarded), Analyse(*form.items[3], place.Inner())});
    expr->tag = form.items[2]->text;
    return expr;
  }

  // The name is new in Hedgehog 3, so it gives way to a program's own binding.
  bool IsRunThreads(const Form& name, Place place) const {
    return name.IsSymbol("run-threads") && !Find(name, place).IsKnown();
  }

  Expr* AnalyseThreads(const Form& form, Place place) {
    const Form& name = *form.items[0];
    program_.threads = {UseLibrary("$wait", name),    UseLibrary("$suspend", name),
                        UseLibrary("$keep", name),    UseLibrary("$resume", name),
                        UseLibrary("$back-to", name), scope_.GlobalNamed("$in-thread", true)};
    Exprs threads;
    for (const Form* body : form.From(1)) {
      Lambda* thread = program_.NewLambda("run-threads", body->at);
      thread->is_thread = true;
      thread->body = Analyse(*body, {thread, place.in_function, true, place.depth + 1});
      threads.push_back(Refer(ExprKind::kClosure, *body, thread));
    }
    Expr* list = threads.empty()
                     ? Make(ExprKind::kNil, form)
                     : program_.Instruction(form.at, Op::kList, threads, threads.size());
    return Refer(ExprKind::kCall, form, UseLibrary("$run-threads", name), {list});
  }

  const Vocabulary& vocabulary_;
  bool is_test_build_;
  Program& program_;
  Scope scope_;
  std::map<const Operator*, Lambda*> wrappers_;
  std::set<const Form*> watched_;
  std::set<const Form*> unused_;
  Unit* unit_ = nullptr;
  bool in_library_ = false;
};

}  // namespace

void Analyse(const Expanded& expanded, const Vocabulary& vocabulary, bool is_test_build,
             Program& program) {
  Analysis(vocabulary, is_test_build, program).Run(expanded);
}

}  // namespace hh::compiler
