"""Seeded test files with a planted fault. Python works out what each check should find.

The function for each kind of fault returns two sources: a correct one, and one with the fault.
"""

import random
from dataclasses import dataclass

_CONTROL_INTERVAL = 5


@dataclass(frozen=True)
class LispSuite:
    name: str
    kind: str
    """The kind of its fault, or "none" for a control."""
    source: str


class _Draft:
    """Writes tests of a random linear Lisp function `f`, whose values it can compute."""

    def __init__(self, rng):
        self.rng = rng
        self.slope, self.offset = rng.randint(2, 9), rng.randint(1, 99)
        self.definition = f"(def (f x)\n  (+ (* x {self.slope}) {self.offset}))"

    def one_of(self, *choices):
        return self.rng.choice(choices)

    def check(self, holds=True):
        argument = self.rng.randint(-50, 50)
        expected = argument * self.slope + self.offset
        if not holds:
            expected += self.one_of(-1, 1, 256)
        return self.one_of(
            f"(fail-unless-equal (f {argument}) {expected})",
            f"(fail-unless (= (f {argument}) {expected}))",
            f"(fail-unless-equal (map f '({argument})) '({expected}))",
            f'(fail-unless-equal (itoa (f {argument}) 10) "{expected}")',
        )

    def test(self, *forms, head="def-test it"):
        return f"({head}\n  " + "\n  ".join(forms or [self.check()]) + ")"

    def failing_test(self):
        return self.test(self.check(), self.check(holds=False))

    def in_box(self, *forms):
        body = " ".join(forms)
        return self.test(self.check(), f"(simulate '((end 50) (uart 1)) (fn () {body}))")


def _wrong_value(draft):
    return draft.test(draft.check(), draft.check()), draft.failing_test()


def _misspelt_form(draft):
    form = draft.one_of("deftest", "def_test", "def-tset", "Def-Test", "test", "define-test")
    return draft.test(), draft.test(draft.check(holds=False), head=f"{form} it")


def _misspelt_check(draft):
    name = draft.one_of("fail-unles", "fail_unless", "assert", "fail-if")
    return draft.test(), draft.test(draft.check(), f"({name} nil)")


def _swallowed_test(draft):
    opening = draft.one_of(
        "(def (helper x) (+ x 1)",
        "(def-syntax (twice ?x) (+ ?x ?x)",
        f"(def-test outer {draft.check()}",
        '(def-error-test outer "zero" (/ 1 (- (f 0) (f 0)))',
        "(set table (list 1 2)",
    )
    return f"{opening})\n{draft.test()}", f"{opening}\n{draft.failing_test()})"


def _test_in_data(draft):
    opening, closing = draft.one_of(("(set table '(1 2", "))"), ('(set text "a', '")'))
    lost = draft.test("(fail-unless nil)")
    return f"{opening}{closing}\n{draft.test()}", f"{opening}\n{lost}\n{closing}"


def _test_closed_early(draft):
    first = draft.check()
    return draft.test(first, draft.check()), f"{draft.test(first)}\n  {draft.check(holds=False)}"


def _check_in_local_function(draft):
    helper = "(def (twice x) (* 2 x)"
    return (
        draft.test(draft.check(), f"{helper})", draft.check()),
        draft.test(draft.check(), helper, f"{draft.check(holds=False)})"),
    )


def _moved_parenthesis(draft):
    """Moves a closing parenthesis from one line's end to another's, in a file that must fail."""
    helper = "(def (g x)\n  (set y (f x))\n  (list y y))"
    other = draft.test("(g 1)", draft.check(), head="def-test other")
    lines = [helper, draft.failing_test(), other, "(def-syntax (h ?x)\n  (g ?x))"]
    draft.rng.shuffle(lines)
    lines = "\n".join(lines).split("\n")
    source = draft.rng.choice([index for index, line in enumerate(lines) if line.endswith(")")])
    lines[source] = lines[source][:-1]
    destination = draft.rng.choice([index for index in range(len(lines)) if index != source])
    lines[destination] += ")"
    return f"{helper}\n{other}", "\n".join(lines)


def _misspelt_directive(draft):
    wrong = draft.one_of("#ifdef HH_LINUKS", "#ifdef hh_linux", "#ifndef DEBUG", "#ifdef SLOW")
    return f"#ifdef HH_LINUX\n{draft.test()}\n#endif", f"{wrong}\n{draft.failing_test()}\n#endif"


def _unknown_name(draft):
    right, wrong = draft.one_of(("unix-O_RDONLY", "unix-O_RDONYL"), ("unix-close", "unix-clsoe"))
    return draft.test(f"(fail-unless (list {right}))"), draft.test(f"(fail-unless {wrong})")


def _no_check(draft):
    set_up = draft.one_of(draft.check(), f"(set ready (do {draft.check()} t))")
    body = draft.one_of("(f 1)", f"(if (= (f 0) 0) {draft.check()})", "(= (f 1) 0)")
    return f"{set_up}\n{draft.test()}", f"{set_up}\n{draft.test(body)}"


def _lost_error(draft):
    head = 'def-error-test it "too-high"'
    guard = '(def (too-high n) (if (> n {}) (panic "level is too-high")))'
    after = draft.one_of(
        "(fail-unless (too-high 5))",
        '(fail-unless-equal "too-high" 1)',
        '(pr "is it too-high?") (panic "no")',
        "(print 'too-high) (car (f 1))",
        "nil",
    )
    test = draft.test("(too-high 500)", after, head=head)
    return f"{guard.format(100)}\n{test}", f"{guard.format(1000)}\n{test}"


def _error_in_set_up(draft):
    head = 'def-error-test it "wrong type"'
    faulty = f"(set first (car (f 1)))\n{draft.test('(f 1)', head=head)}"
    return draft.test("(car (f 1))", head=head), faulty


def _wrong_output(draft):
    head = f'def-output-test it "{draft.offset}"'
    wrong = draft.one_of("(pr (f 0))", "(print (f 1))", "(f 0)", "(panic (f 0))")
    return draft.test("(print (f 0))", head=head), draft.test(wrong, head=head)


def _cut_off(draft):
    def waiting(microseconds, check):
        return (
            f"(sleep {microseconds}) {check}",
            f"(stream-read (uart-open 1 9600) 1 {microseconds}) {check}",
            f"(def (verify) {check}) (sleep {microseconds}) (verify)",
            f"(run-threads (sleep 10) (do (sleep {microseconds}) {check}))",
        )

    style = draft.rng.randrange(4)
    late = draft.rng.randint(50_001, 9_000_000)
    return (
        draft.in_box(waiting(1000, draft.check())[style]),
        draft.in_box(waiting(late, draft.check(holds=False))[style]),
    )


def _run_time_error(draft):
    wrong = draft.one_of(
        "(car (f 1))", "(/ 1 (- (f 2) (f 2)))", "(throw lost)", "(apply f nil)", "(uart-open 9 300)"
    )
    return draft.test(draft.check(), "(f 1)"), draft.test(draft.check(), wrong)


def _hang(draft):
    loop = draft.one_of("(loop (- n {}))", "(do (sleep 10) (loop (- n {})))")
    function = f"(def (loop n) (if (> n 0) {loop}))\n"
    test = draft.test(draft.check(), "(loop 9)")
    return function.format(1) + test, function.format(0) + test


def _leak(draft):
    """The faulty test passes on the host, but runs out of memory on the small board."""
    function = draft.one_of(
        "(def (serve n log) (if n (serve (- n 1) (cons (itob n 16) log)) (len log)))",
        "(def (serve n log) (if n (+ 1 (serve (- n 1) log)) 1))",
    )
    return tuple(
        f"{function}\n{draft.test(f'(fail-unless (serve {count} nil))')}"
        for count in (20, draft.rng.randint(900, 2000))
    )


def _same_name(draft):
    other = draft.test(head="def-test other")
    return f"{other}\n{draft.test()}", f"{draft.failing_test()}\n{draft.test()}"


KINDS = {
    function.__name__[1:].replace("_", "-"): function
    for function in (
        _wrong_value,
        _misspelt_form,
        _misspelt_check,
        _swallowed_test,
        _test_in_data,
        _test_closed_early,
        _check_in_local_function,
        _moved_parenthesis,
        _misspelt_directive,
        _unknown_name,
        _no_check,
        _lost_error,
        _error_in_set_up,
        _wrong_output,
        _cut_off,
        _run_time_error,
        _hang,
        _leak,
        _same_name,
    )
}


def _suite(rng, name, kind, is_faulty):
    draft = _Draft(rng)
    sound, faulty = KINDS[kind](draft)
    bystanders = [draft.test(head=f"def-test bystander-{index}") for index in range(2)]
    split = rng.randint(1, 2)
    parts = [draft.definition, *bystanders[:split], faulty if is_faulty else sound]
    source = "\n\n".join([*parts, *bystanders[split:]]) + "\n"
    line_end = rng.choice(["\n", "\n", "\r\n"])
    return LispSuite(name, kind if is_faulty else "none", source.replace("\n", line_end))


def suites(rng: random.Random, faults: int) -> list[LispSuite]:
    """Returns `faults` faulty suites, cycling through the kinds, and one control for every five."""
    kinds = rng.sample(list(KINDS), len(KINDS))
    made = []
    for index in range(faults):
        kind = kinds[index % len(kinds)]
        made.append(_suite(rng, f"lisp{index:03}", kind, is_faulty=True))
        if index % _CONTROL_INTERVAL == 0:
            made.append(_suite(rng, f"control{index:03}", kind, is_faulty=False))
    return made
