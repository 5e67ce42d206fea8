"""A test is run or reported by name, and passes only on what its own body did."""

import subprocess

import pytest

from hil.run.results import Status

FINE = "(def-test fine (fail-unless t))\n"
HELPER = "(def (expect x) (fail-unless-equal x 1))\n"
SCALE = "(def (scale x) (fail-unless (>= x 0)) (* x 2))\n"
BLINK = "(def (blink) (led-set 0 t) (sleep 1000) (blink))\n"


def in_box(*forms):
    return f"(def-test it (fail-unless t) (simulate '((end 10)) (fn () {' '.join(forms)})))"


@pytest.mark.parametrize(
    ("source", "place", "message"),
    [
        (FINE + "(deftest mean (fail-unless nil))", "2:2", "did you mean 'def-test'?"),
        ("(def (unused) (revrese 1))\n" + FINE, "1:16", "unknown name 'revrese'"),
        (FINE + "(pr (nonesuch))", "2:6", "unknown name 'nonesuch'"),
        (FINE + "(def (helper x) (+ x 1)\n(def-test lost (fail-unless nil)))", "3:1", "'lost'"),
        ('(def-test a (fail-unless t)\n(def-output-test lost "" 1))', "2:1", "'lost'"),
        (FINE + "(def-syntax (m ?x) (+ ?x 1)\n(def-test lost (fail-unless nil)))", "3:1", "'lost'"),
        (FINE + "(def-syntax (m ?x) ?x\n(def-test fine (fail-unless nil)))", "3:1", "'fine'"),
        (FINE + "(set table '(1 2\n(def-test lost (fail-unless nil))))", "3:1", "'lost'"),
        (FINE + '(set a "x)\n(def-test lost (fail-unless nil))\n(set b x")', "3:1", "'lost'"),
        (FINE + "(fail-unless nil)", "2:1", "in no test and below the last one"),
        (FINE + "(for-each (fn (x) (fail-unless-equal x 2)) '(1))", "2:11", "in no test"),
        ("(def-test a (fail-unless t) (def (f) 1\n(fail-unless nil)))", "2:1", "function 'f'"),
        (HELPER + "(def-test a (expect 1))\n(expect 2)", "3:1", "in no test"),
        (HELPER + "(def-test a (expect 1) (def (f) 1\n(expect 2)))", "3:1", "function 'f'"),
        ("(def-test a\n(fail-unless (= (+ 1 1 5))))", "2:1", "compares only one operand"),
        (FINE + "#ifdef HH_I2C\n#elif HH_LINUX\n#endif", "3:1", "there is no #elif"),
        ("(def-test a (fail-unless '\\x0d'))", "1:26", "a character is one byte"),
        (FINE + "(def-test b (fail-unless (unix-nonsense)))", "2:27", "name 'unix-nonsense'"),
        (FINE + "(def-test b (unix-close 1) unix-O_RDONYL)", "2:28", "name 'unix-O_RDONYL'"),
    ],
)
@pytest.mark.parametrize("board", ["host", "microbit"])
def test_a_mistake_anywhere_in_the_file_is_a_compile_error(
    bench_for, capfd, board, source, place, message
):
    with pytest.raises(subprocess.CalledProcessError, match="exit status 2"):
        bench_for(board).compile(source)
    complaint = capfd.readouterr().err
    assert f"t.hl:{place}: error: " in complaint
    assert message in complaint


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("(def-syntax (m ?n) (def-test ?n (fail-unless t))) (m a) (m b)", ["a", "b"]),
        ("(def-syntax (m) (def-test a (fail-unless t))) (m)", ["a"]),
        ("(def-syntax (group ?a ?b) ?a ?b) (group (def-test a 1) (def-test b 1))", ["a", "b"]),
        ("; (def-test b 1)\n(def-test a '\"' \"(def-test c 1)\" ';') ; (def-test d 1)", ["a"]),
        ("(def-test a unix-O_RDONLY (ip-sockaddr_in 1 2) unix-stat)", ["a"]),
        (SCALE + "(def-test a 1) (pr (scale 1))", ["a"]),
        ("(fail-unless t) (def-test a 1) (def (unused) (fail-unless t)) (pr 1)", ["a"]),
    ],
)
def test_what_only_looks_like_a_lost_test_compiles(bench_for, source, names):
    assert [case.name for case in bench_for("microbit").compile(source)] == names


def test_a_test_that_a_directive_drops_is_reported_by_name(bench_for):
    source = """
#ifdef HH_LINUKS
5" of text that is no Lisp
(def-test misspelt (fail-unless nil)) ; (def-test comment 1)
#endif
#ifdef HH_LINUX
#ifdef HH_FILES
  (def-error-test
     for-linux "x" 1)
#endif
(def-test both (fail-unless t))
#else
(def-test both (fail-unless t))
#endif
#ifdef DEBUG
#else
(def-test in-no-test-build 1)
#endif
(def-syntax (same ?name ?a ?b) (def-test (## test- ?name) (fail-unless-equal ?a ?b)))
#ifdef HH_LINUX
(same on-linux 1 1)
#ifdef HH_LINUKS
(same nowhere 1 2)
#endif
#endif
"""
    cases = bench_for("microbit").compile(source)
    assert [
        (case.name, case.place.line, case.unavailable, case.is_for_no_board) for case in cases
    ] == [
        ("both", 13, "", False),
        ("misspelt", 4, "left out by #ifdef HH_LINUKS", True),
        ("for-linux", 8, "left out by #ifdef HH_LINUX", False),
        ("both (line 11)", 11, "left out by #ifdef HH_LINUX", False),
        ("in-no-test-build", 17, "left out by #else of #ifdef DEBUG", True),
        ("on-linux", 21, "left out by #ifdef HH_LINUX", False),
        ("nowhere", 23, "left out by #ifdef HH_LINUX", True),
    ]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("(fail-unless t) (def-test it (+ 1 1))", "the case checked nothing"),
        (
            '(def (out-of-range? n) nil) (def-error-test it "out-of-range" '
            "(fail-unless (out-of-range? 5000)))",
            "but got: ERROR: Condition (out-of-range? 5000) failed.",
        ),
        ('(def-error-test it "high" (fail-unless-equal "high" 1))', 'but got: ERROR: "high" is'),
        ('(def-error-test it "high" (pr "too high") (panic "other"))', "but got: other"),
        ('(def-error-test it "high" (pr "too high") (panic))', "expected the error"),
        ('(def-error-test it "high" (pr "too high") (apply panic \'("a" "b")))', "but got: ab"),
        ('(def-error-test it "ab" (print "a") (panic "b"))', "but got: b"),
        ('(set x (car nil)) (def-error-test it "wrong type" 1)', "its body never began"),
        (
            "(fail-unless t) (simulate-from-here '((end 1)) print) (sleep 9999) (def-test it 1)",
            "its body never began",
        ),
        (in_box("(sleep 20000) (fail-unless nil)"), "ended before a check"),
        (in_box("(fail-unless (sleep 20000))"), "ended before a check"),
        (in_box("(fail-unless-equal (sleep 20000) 1)"), "ended before a check"),
        (in_box("(if (sleep 20000) (fail-unless t))"), "ended before a check"),
        (BLINK + in_box("(blink) (fail-unless nil)"), "ended before a check"),
        (BLINK + in_box("(run-threads (blink) (do (sleep 20000) (fail-unless t)))"), "before a"),
        (in_box("(for-each (fn (x) (fail-unless x) (sleep 6000)) '(1 1 0))"), "before a check"),
        ("(def (step f) (sleep 20000) (f))" + in_box("(step (fn () (fail-unless t)))"), "before a"),
        ("(def (verify) (fail-unless nil))" + in_box("(sleep 20000) (verify)"), "before a"),
        (
            "(def (rounds n) (fail-unless (> n 5)) (sleep 4000) (if n (rounds (- n 1))))"
            + in_box("(rounds 9)"),
            "ended before a check",
        ),
        (
            "(def (poll) (if (pin-read 1) t (poll)))" + in_box("(poll) (fail-unless nil)"),
            "ended before a check",
        ),
        (
            "(def-test it (simulate-from-here '((end 1)) print) (fail-unless t) (sleep 9999) "
            "(fail-unless nil))",
            "ended before a check",
        ),
    ],
)
def test_a_case_that_did_not_do_what_it_says_fails(bench_for, source, reason):
    result = bench_for("host").run(source)["it"]
    assert result.status is Status.FAILED
    assert reason in result.reason


@pytest.mark.parametrize(
    "source",
    [
        '(def-error-test it "too high" (pr "first") (panic "level " 5 " is too high"))',
        '(def-error-test it "5 is" (apply panic \'("level " 5 " is too high")))',
        '(def (f n) (fail-unless (> n 0))) (def-error-test it "Condition (> n 0)" (f 0))',
        SCALE + "(def (app) (sleep 3000) (scale 1) (if (pin-read 1) nil (app)))" + in_box("(app)"),
        "(def (forever f) (f) (forever f))"
        + SCALE
        + in_box("(forever (fn () (sleep 9) (scale 1)))"),
        BLINK + in_box("(sleep 10) (fail-unless t) (blink)"),
        BLINK + in_box("(run-threads (blink) (do (sleep 5000) (fail-unless t)))"),
        "(def (step) (sleep 3000) (fail-unless t)) (def (app) (step) (app))" + in_box("(app)"),
        "(def (app) (sleep 3000) (fail-unless t) (if (pin-read 1) (panic 1) (app)))"
        + in_box("(app)"),
    ],
)
def test_a_case_that_did_passes(bench_for, source):
    result = bench_for("host").run(source)["it"]
    assert (result.status, result.reason) == (Status.PASSED, "")


@pytest.mark.parametrize("board", ["host", "microbit"])
def test_a_hung_case_has_a_backtrace(bench_for, board):
    source = "(def (spin n) (spin (+ n 1)))\n(def (app) (+ 1 (spin 0)))\n(def-test it (app))"
    result = bench_for(board).run(source, seconds=0.1)["it"]
    assert "still running" in result.reason
    assert result.backtrace == ["t.hl:1 in spin", "t.hl:2 in app", "t.hl:3 in the test it"]


def test_a_stream_that_fails_in_the_box_gives_its_cause_and_place(bench_for):
    source = """(def (open-meter) (uart-open 2 9600))
(def (app) (stream-write (open-meter) "x"))
(def-test simulated (fail-unless (simulate '((end 100) (uart 1)) app)))
(def-test real (app))"""
    results = bench_for("mps2-an385").run(source)
    for result in results.values():
        assert result.reason == "there is no such file, port or device"
        assert "t.hl:2 in app" in result.backtrace
