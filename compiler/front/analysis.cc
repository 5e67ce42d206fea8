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

void Expect(bool well_formed, const Form& form, std::string_view shape) {
  if (!well_formed) throw CompileError(form.at, "expected " + std::string(shape));
}

std::string CountOfArguments(const Operator& callee) {
  const std::string least = std::to_string(callee.min_arguments);
  if (callee.min_arguments == callee.max_arguments)
    return least + (callee.min_arguments == 1 ? " argument" : " arguments");
  return least + " to " + std::to_string(callee.max_arguments) + " arguments";
}

class Analysis {
 public:
  Analysis(const PredefinedNames& predefined, bool is_test_build, Program& program)
      : predefined_(predefined), is_test_build_(is_test_build), program_(program) {}

  void Run(const Expanded& expanded) {
    program_.macro_names = expanded.macro_names;
    for (const TopLevelForm& input : expanded.forms) Declare(input);
    for (std::size_t i = 0; i < expanded.forms.size(); ++i) {
      const std::size_t first = program_.lambdas.size();
      TopLevel& top_level = program_.top_levels[i];
      Define(expanded.forms[i], top_level);
      if (!top_level.test) continue;
      top_level.lambda->body = After(Milestone::kTestBegins, top_level.lambda->body);
      top_level.lambda->test = top_level.test->name;
      for (std::size_t id = first; id < program_.lambdas.size(); ++id)
        program_.lambdas[id].test = top_level.test->name;
    }
    program_.unused_names.assign(unused_.begin(), unused_.end());
    InternConstants();
  }

 private:
  // The context of an expression: its function, whether it is in tail position, and its depth.
  struct Site {
    Site Operand() const { return {lambda, in_function, false, depth + 1}; }
    Site Result() const { return {lambda, in_function, is_tail, depth + 1}; }

    Lambda* lambda;
    bool in_function;
    bool is_tail;
    std::size_t depth;
  };

  void Declare(const TopLevelForm& input) {
    const Form& form = *input.form;
    if (form.StartsWith("def")) {
      TopLevel& top_level = program_.top_levels.emplace_back(
          TopLevel{TopLevel::Role::kFunction, input.origin, DeclareDef(form)});
      scope_.DeclareFunction(*form.items[1]->items[0], top_level);
      program_.top_level_names.insert(top_level.lambda->name);
      return;
    }
    const TopLevel::Role role = input.test ? TopLevel::Role::kTest : TopLevel::Role::kStatement;
    TopLevel& top_level = program_.top_levels.emplace_back(
        TopLevel{role, input.origin, program_.NewLambda("", form.at), input.test});
    if (!form.StartsWith("set")) return;
    const bool in_library = input.origin != Origin::kProgram;
    Global*& global = scope_.GlobalNamed(NameSetBy(form), in_library);
    if (global == nullptr) global = &program_.globals.emplace_back();
    program_.top_level_names.insert(NameSetBy(form));
    if (in_library) {
      top_level.role = TopLevel::Role::kLibraryGlobal;
      global->initializer = &top_level;
    }
  }

  void Define(const TopLevelForm& input, TopLevel& top_level) {
    const Form& form = *input.form;
    top_level_ = &top_level;
    in_library_ = input.origin != Origin::kProgram;
    const Site site{top_level.lambda, false, false, 0};
    if (top_level.role == TopLevel::Role::kFunction) {
      DefineLambda(*top_level.lambda, form.items[1]->From(1), form.From(2), site);
    } else if (form.StartsWith("set")) {
      Expr* value = Analyse(*form.items[2], site);
      Global* global = scope_.GlobalNamed(NameSetBy(form), in_library_);
      global->is_set = true;
      top_level.lambda->body = program_.Add(form.at, node::SetGlobal{global, value});
    } else {
      top_level.lambda->body = Analyse(form, site);
    }
  }

  std::string_view NameSetBy(const Form& form) const {
    Expect(form.items.size() == 3, form, "(set NAME VALUE)");
    predefined_.CheckBindable(*form.items[1]);
    return form.items[1]->text;
  }

  Lambda* DeclareDef(const Form& form) {
    Expect(form.items.size() >= 3 && !form.items[1]->items.empty(), form,
           "(def (NAME PARAMETER...) FORM...); use set for a variable");
    const Form& name = *form.items[1]->items[0];
    predefined_.CheckBindable(name);
    return DeclareLambda(name.text, form, form.items[1]->From(1));
  }

  Lambda* DeclareLambda(std::string_view name, const Form& form, FormSpan parameters) {
    Lambda* lambda = program_.NewLambda(name, form.at);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i]->IsSymbol(kEllipsis) && i + 2 == parameters.size()) {
        lambda->has_rest = true;
        continue;
      }
      predefined_.CheckBindable(*parameters[i]);
      lambda->parameters.push_back(program_.NewVariable(lambda));
    }
    if (lambda->arity() > kMaxArguments) {
      throw CompileError(form.at, "more than " + std::to_string(kMaxArguments) + " parameters");
    }
    return lambda;
  }

  void DefineLambda(Lambda& lambda, FormSpan parameters, FormSpan body, Site site) {
    const std::size_t mark = scope_.Mark();
    auto variable = lambda.parameters.begin();
    for (const Form* name : parameters) {
      if (!name->IsSymbol(kEllipsis)) scope_.Bind(name->text, {.variable = *variable++});
    }
    lambda.body = AnalyseSequence(body, {&lambda, true, true, site.depth + 1});
    scope_.UnbindTo(mark);
  }

  // This comes last, because all symbols must be added to the constants together.
  void InternConstants() {
    const Form suspended{FormKind::kSymbol, {}, 0, kSuspended};
    const Form caught{FormKind::kSymbol, {}, 0, kCaught};
    FormList forms{&suspended, &caught};
    for (const auto& [expr, form] : quoted_) forms.push_back(form);
    program_.constants.AddSymbolsOf(forms);
    for (const auto& [expr, form] : quoted_)
      expr->As<node::Datum>().constant = program_.constants.Quote(*form);
  }

  Expr* MakeNil(const Form& form) { return program_.Add(form.at, node::Nil{}); }

  Expr* MakeList(const Form& form, Exprs elements) {
    if (elements.empty()) return MakeNil(form);
    return program_.Add(form.at, node::Primitive{PrimitiveOp::kList, std::move(elements)});
  }

  Expr* MakeClosure(const Form& form, Lambda* lambda) {
    return program_.Add(form.at, node::Closure{lambda});
  }

  // In a test build, has the program report `milestone` before it evaluates `expr`.
  Expr* After(Milestone milestone, Expr* expr) {
    if (!is_test_build_) return expr;
    const TargetBuiltin& mark = predefined_.target().Builtin(BuiltinId::kMilestone);
    if (!mark.number) return expr;
    Expr* number = program_.Integer(expr->at, static_cast<std::int32_t>(milestone));
    Expr* call = program_.Add(expr->at, node::BuiltinCall{mark.id, *mark.number, {number}});
    return program_.Sequence(expr->at, {call, expr});
  }

  Expr* AnalyseSequence(FormSpan body, Site site) {
    const std::size_t mark = scope_.Mark();
    // A local function is visible from the start of the sequence. If two have the same name, the
    // second shadows the first from its `def` onwards.
    std::vector<Lambda*> defs(body.size());
    for (std::size_t i = body.size(); i-- > 0;) {
      if (!body[i]->StartsWith("def")) continue;
      defs[i] = DeclareDef(*body[i]);
      scope_.Bind(defs[i]->name, {.lambda = defs[i]});
    }
    Exprs exprs;
    for (std::size_t i = 0; i < body.size(); ++i) {
      const Form& form = *body[i];
      const bool is_last = i + 1 == body.size();
      const Site inner = is_last ? site.Result() : site.Operand();
      if (Lambda* lambda = defs[i]) {
        scope_.Bind(lambda->name, {.lambda = lambda});
        DefineLambda(*lambda, form.items[1]->From(1), form.From(2), inner);
        if (is_last) exprs.push_back(MakeClosure(form, lambda));
      } else if (form.StartsWith("set")) {
        AnalyseLocalSet(form, is_last, inner, exprs);
      } else {
        exprs.push_back(Analyse(form, inner));
      }
    }
    scope_.UnbindTo(mark);
    return exprs.size() == 1 ? exprs[0] : program_.Sequence(body[0]->at, std::move(exprs));
  }

  void AnalyseLocalSet(const Form& form, bool is_last, Site site, Exprs& exprs) {
    const std::string_view name = NameSetBy(form);
    Expr* value = Analyse(*form.items[2], site);
    if (is_last) {
      exprs.push_back(value);
    } else if (const auto* closure = value->TryAs<node::Closure>()) {
      // The name stands for the function itself, so it is called directly and gets its captured
      // values at each use.
      scope_.Bind(name, {.lambda = closure->lambda, .name = NameToWatch(form)});
    } else {
      Variable* variable = program_.NewVariable(site.lambda);
      exprs.push_back(program_.Bind(variable, value));
      scope_.Bind(name, {.variable = variable, .name = NameToWatch(form)});
    }
  }

  // Returns the name that `set` binds, and notes it for the warning about unused variables. That
  // applies only to a `set` or `let` in the program's text. Other macros, such as `def-state`, bind
  // names only for the side effects of their values.
  const Form* NameToWatch(const Form& set) {
    const Form* name = set.items[1];
    const std::string_view written = set.at.source->text().substr(set.at.offset);
    const bool is_watched = !in_library_ && !name->text.starts_with('_') &&
                            set.at.macro == nullptr &&
                            (written.starts_with("(set ") || written.starts_with("(let "));
    // If a macro repeats the form, a use in any one of the copies is enough.
    if (is_watched && watched_.insert(name).second) unused_.insert(name);
    return name;
  }

  Expr* Analyse(const Form& form, Site site) {
    if (site.depth > 2 * kMaxNesting) FailTooDeep(form.at);
    if (form.IsSymbol()) return AnalyseName(form, site);
    if (form.items.empty()) return Quote(form);
    const Form& head = *form.items[0];
    if (!head.IsSymbol()) return AnalyseCall(form, site);
    const auto special = PredefinedNames::special_forms().find(head.text);
    if (special != PredefinedNames::special_forms().end())
      return AnalyseSpecial(special->second, form, site);
    if (IsRunThreads(head, site)) return AnalyseThreads(form, site);
    const Operator* callee = FindOperator(head, site);
    return callee != nullptr ? AnalyseOperatorCall(*callee, form, site) : AnalyseCall(form, site);
  }

  Exprs AnalyseOperands(FormSpan forms, Site site) {
    Exprs exprs;
    for (const Form* form : forms) exprs.push_back(Analyse(*form, site.Operand()));
    return exprs;
  }

  Expr* Quote(const Form& datum) {
    if (datum.kind == FormKind::kInteger) return program_.Integer(datum.at, datum.number);
    if (datum.IsList() && datum.items.empty()) return MakeNil(datum);
    if (datum.IsSymbol("t")) return program_.Bool(datum.at, true);
    Expr* expr = program_.Add(datum.at, node::Datum{kNilWord});
    quoted_.emplace_back(expr, &datum);
    return expr;
  }

  Binding Find(const Form& name, Site site) const {
    return scope_.Find(name, {in_library_, site.in_function});
  }

  // Keeps one error of each kind. A missing `$` builtin is a kind of its own, since a simulated
  // program may ignore it.
  void Defer(DeferredError error) {
    const bool is_new = std::none_of(
        top_level_->deferred_errors.begin(), top_level_->deferred_errors.end(), [&](auto& old) {
          return old.missing_builtin.empty() == error.missing_builtin.empty() &&
                 old.name->text.starts_with('$') == error.name->text.starts_with('$');
        });
    if (!is_new) return;
    error.locals = scope_.locals();
    top_level_->deferred_errors.push_back(std::move(error));
  }

  // Returns the primitive or builtin that `name` means here, or null. If the target lacks it, an
  // error is deferred.
  const Operator* FindOperator(const Form& name, Site site) {
    const auto found = predefined_.operators().find(name.text);
    if (found == predefined_.operators().end() || Find(name, site).IsKnown()) return nullptr;
    const Operator& callee = found->second;
    if (callee.builtin() != nullptr && !callee.builtin()->number) {
      Defer({&name, predefined_.target().MissingBuiltinMessage(name.text, name.text)});
    }
    return &callee;
  }

  Expr* AnalyseName(const Form& name, Site site) {
    if (name.IsSymbol(kEllipsis)) {
      throw CompileError(name.at, "'...' belongs in parameter lists and macros; use apply here");
    }
    if (name.IsSymbol("nil")) return MakeNil(name);
    if (name.IsSymbol("t")) return program_.Bool(name.at, true);
    if (name.IsSymbol("and") || name.IsSymbol("or")) return OperatorAsValue(name, nullptr);
    if (PredefinedNames::special_forms().contains(name.text) || IsRunThreads(name, site)) {
      throw CompileError(name.at, Quoted(name.text) + " is not a value");
    }
    if (const Operator* callee = FindOperator(name, site)) return OperatorAsValue(name, callee);

    const Binding binding = Find(name, site);
    if (binding.top_level != nullptr) top_level_->uses.push_back({binding.top_level, &name});
    unused_.erase(binding.name);
    if (binding.variable != nullptr) return program_.Local(name.at, binding.variable);
    if (binding.lambda != nullptr) return MakeClosure(name, binding.lambda);
    if (binding.global != nullptr) {
      return program_.Add(name.at, node::GetGlobal{binding.global});
    }
    const bool is_absent = predefined_.IsAbsentUnixName(name.text);
    if (is_absent && (!in_library_ || top_level_->test))
      program_.absent_unix_names.push_back(&name);
    Defer(
        {&name, is_absent ? predefined_.target().MissingBuiltinMessage(name.text, name.text) : ""});
    return MakeNil(name);
  }

  // Returns the library's function `name`, or null, and records that the form `cause` needs it.
  Lambda* UseLibrary(std::string_view name, const Form& cause) {
    const TopLevel* top_level = scope_.LibraryFunction(name);
    if (top_level == nullptr) return nullptr;
    top_level_->uses.push_back({top_level, &cause});
    return top_level->lambda;
  }

  // Returns a function for an operator that is used as a value. If it takes any number of
  // arguments, that is the library's function `$NAME`. Otherwise a wrapper is generated.
  Expr* OperatorAsValue(const Form& name, const Operator* callee) {
    const bool is_standard =
        callee == nullptr || callee->builtin() == nullptr || callee->builtin()->reserved;
    if (Lambda* written = is_standard ? UseLibrary("$" + std::string(name.text), name) : nullptr) {
      return MakeClosure(name, written);
    }
    if (callee == nullptr || callee->min_arguments != callee->max_arguments) {
      throw CompileError(name.at, Quoted(name.text) + " cannot be used as a value; wrap it in fn");
    }
    Lambda*& wrapper = wrappers_[callee];
    if (wrapper == nullptr) {
      wrapper = program_.NewLambda(name.text, {});
      Exprs arguments;
      while (arguments.size() < callee->min_arguments) {
        wrapper->parameters.push_back(program_.NewVariable(wrapper));
        arguments.push_back(program_.Local({}, wrapper->parameters.back()));
      }
      wrapper->body = CallOperator(program_, predefined_.target(), wrapper, {}, *callee, arguments);
    }
    return MakeClosure(name, wrapper);
  }

  Expr* AnalyseOperatorCall(const Operator& callee, const Form& form, Site site) {
    const std::size_t count = form.items.size() - 1;
    // A chain of comparisons nests as it is lowered.
    if (std::holds_alternative<Comparison>(callee.operation) && count > 2) site.depth += 2 * count;
    if (count < callee.min_arguments || count > callee.max_arguments) {
      throw CompileError(form.at, Quoted(form.items[0]->text) + " takes " +
                                      CountOfArguments(callee) + ", not " + std::to_string(count));
    }
    Exprs operands = AnalyseOperands(form.From(1), site);
    if (callee.builtin() != nullptr && !callee.builtin()->number) {
      // This call can run only in the simulated box, since the error is reported everywhere else.
      return program_.Call(form.at, UseLibrary("$outside-the-box", *form.items[0]), {});
    }
    Expr* call = CallOperator(program_, predefined_.target(), site.lambda, form.at, callee,
                              std::move(operands));
    const bool is_panic = callee.builtin() != nullptr && callee.builtin()->id == BuiltinId::kPanic;
    return is_panic ? After(Milestone::kPanicBegins, call) : call;
  }

  Expr* AnalyseCall(const Form& form, Site site) {
    Exprs parts = AnalyseOperands(form.items, site);
    const std::size_t count = parts.size() - 1;
    Lambda* callee = parts[0]->Is<node::Closure>() ? FunctionOf(*parts[0]) : nullptr;
    // A call with the wrong number of arguments is left to fail at run time.
    if (callee == nullptr ||
        (callee->has_rest ? count < callee->arity() : count != callee->arity())) {
      if (count <= kMaxArguments) return program_.Add(form.at, node::CallValue(std::move(parts)));
      throw CompileError(form.at, "more than " + std::to_string(kMaxArguments) + " arguments");
    }
    const auto rest = parts.begin() + static_cast<std::ptrdiff_t>(1 + callee->arity());
    Exprs arguments(parts.begin() + 1, rest);
    if (callee->has_rest) arguments.push_back(MakeList(form, {rest, parts.end()}));
    return program_.Call(form.at, callee, std::move(arguments));
  }

  Expr* AnalyseSpecial(SpecialForm special, const Form& form, Site site) {
    const FormSpan parts = form.From(1);
    switch (special) {
      case SpecialForm::kQuote:
        Expect(parts.size() == 1, form, "(quote FORM)");
        return Quote(*parts[0]);
      case SpecialForm::kIf:
        Expect(parts.size() == 2 || parts.size() == 3, form, "(if CONDITION THEN [ELSE])");
        return program_.Add(
            form.at,
            node::If{Analyse(*parts[0], site.Operand()), Analyse(*parts[1], site.Result()),
                     parts.size() == 3 ? Analyse(*parts[2], site.Result()) : MakeNil(form)});
      case SpecialForm::kDo:
        Expect(!parts.empty(), form, "(do FORM...), with at least one form");
        return AnalyseSequence(parts, site);
      case SpecialForm::kFn: {
        Expect(parts.size() >= 2 && parts[0]->IsList(), form, "(fn (PARAMETER...) FORM...)");
        Lambda* lambda = DeclareLambda("fn", form, parts[0]->items);
        DefineLambda(*lambda, parts[0]->items, parts.subspan(1), site);
        return MakeClosure(form, lambda);
      }
      case SpecialForm::kAnd:
        return AnalyseLogical(LogicalOp::kAnd, form, site);
      case SpecialForm::kOr:
        return AnalyseLogical(LogicalOp::kOr, form, site);
      case SpecialForm::kApply:
        Expect(parts.size() == 2, form, "(apply FUNCTION LIST)");
        return program_.Add(form.at, node::Apply{Analyse(*parts[0], site.Operand()),
                                                 Analyse(*parts[1], site.Operand())});
      case SpecialForm::kTailcall:
        Expect(parts.size() == 1, form, "(tailcall FORM)");
        if (!site.is_tail) throw CompileError(form.at, "this tailcall is not in tail position");
        return Analyse(*parts[0], site.Result());
      case SpecialForm::kCatch:
        return AnalyseCatch(form, site);
      case SpecialForm::kThrow:
        Expect(parts.size() == 1 && parts[0]->IsSymbol(), form, "(throw TAG), with a bare symbol");
        return program_.Add(form.at, node::Throw{parts[0]->text});
      case SpecialForm::kSet:
      case SpecialForm::kDef:
      case SpecialForm::kDefSyntax:
        throw CompileError(form.at, Quoted(form.items[0]->text) +
                                        " may stand only at the top level or directly in the body "
                                        "of def, fn or do");
      case SpecialForm::kSyntaxError:
        throw CompileError(form.at, form.items.back()->text);
      case SpecialForm::kAssign: {
        Expect(parts.size() == 2, form, "($assign GLOBAL VALUE)");
        const auto* target = Analyse(*parts[0], site.Operand())->TryAs<node::GetGlobal>();
        Expect(target != nullptr, *parts[0], "a global");
        return program_.Add(form.at,
                            node::SetGlobal{target->global, Analyse(*parts[1], site.Operand())});
      }
      case SpecialForm::kNil:
      case SpecialForm::kTrue:
      case SpecialForm::kOutOfMemory:
        break;
    }
    return AnalyseCall(form, site);
  }

  Expr* AnalyseLogical(LogicalOp op, const Form& form, Site site) {
    const FormSpan parts = form.From(1);
    if (parts.empty()) return program_.Bool(form.at, op == LogicalOp::kAnd);
    Exprs operands = AnalyseOperands(parts.first(parts.size() - 1), site);
    operands.push_back(Analyse(*parts.back(), site.Result()));
    return program_.Add(form.at, node::Logical{op, std::move(operands)});
  }

  Expr* AnalyseCatch(const Form& form, Site site) {
    Expect(form.items.size() == 4 && form.items[2]->IsSymbol(), form,
           "(catch FORM TAG HANDLER), with a bare symbol as the tag");
    Lambda* guarded = program_.NewLambda("catch", form.at);
    guarded->is_catch_body = true;
    guarded->body = Analyse(*form.items[1], {guarded, site.in_function, false, site.depth + 1});
    Expr* handler = Analyse(*form.items[3], site.Result());
    return program_.Add(
        form.at, node::Catch(form.items[2]->text, program_.Call(form.at, guarded, {}), handler));
  }

  // `run-threads` is not reserved, because Hedgehog 2 did not have it. A program may shadow it.
  bool IsRunThreads(const Form& name, Site site) const {
    return name.IsSymbol("run-threads") && !Find(name, site).IsKnown();
  }

  Expr* AnalyseThreads(const Form& form, Site site) {
    const Form& name = *form.items[0];
    program_.threads = {UseLibrary("$wait", name),    UseLibrary("$suspend", name),
                        UseLibrary("$keep", name),    UseLibrary("$resume", name),
                        UseLibrary("$back-to", name), scope_.GlobalNamed("$in-thread", true)};
    Exprs threads;
    for (const Form* body : form.From(1)) {
      Lambda* thread = program_.NewLambda("run-threads", body->at);
      thread->is_thread = true;
      thread->body = Analyse(*body, {thread, site.in_function, true, site.depth + 1});
      threads.push_back(MakeClosure(*body, thread));
    }
    return program_.Call(form.at, UseLibrary("$run-threads", name),
                         {MakeList(form, std::move(threads))});
  }

  const PredefinedNames& predefined_;
  bool is_test_build_;
  Program& program_;
  Scope scope_;
  std::map<const Operator*, Lambda*> wrappers_;
  std::vector<std::pair<Expr*, const Form*>>
      quoted_;  // Each `Datum`, and the form that it stands for.
  std::set<const Form*> watched_;
  std::set<const Form*> unused_;
  TopLevel* top_level_ = nullptr;
  bool in_library_ = false;
};

}  // namespace

void Analyse(const Expanded& expanded, const PredefinedNames& predefined, bool is_test_build,
             Program& program) {
  Analysis(predefined, is_test_build, program).Run(expanded);
}

}  // namespace hh::compiler
