"""Seeded GoogleTest suites with a planted fault, and plain GoogleTest as the judge of them.

A suite needs only `@googletest//:gmock`, and behaves alike on Linux and on `mps2-an385`. Those of
the kinds in `HANGING` never end, so give them a short `case_seconds`.
"""

import os
import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

HANGING = ("hang", "constructor-hang")
_RUN_SECONDS = 3
_BUILD_SECONDS = 300
_SHARE_OF_CONTROLS = 5


@dataclass(frozen=True)
class CcSuite:
    name: str
    kind: str
    """The kind of its fault, or "none" for a control."""
    files: dict[str, str]
    """By file name. Each name starts with the suite's, so many suites can share a folder."""


@dataclass
class _Draft:
    """A suite as it is written. A control has the same code as a faulty one, but for the fault."""

    rng: random.Random
    name: str
    is_faulty: bool
    code: str = ""
    files: dict[str, str] = field(default_factory=dict)

    def pick(self, right: object, *wrong: object) -> str:
        return str(self.rng.choice(wrong) if self.is_faulty else right)

    def number(self) -> int:
        return self.rng.randrange(2, 100)

    def case(self, body: str, before: str = "") -> None:
        self.code += f"{before}\nTEST(Subject, Case{self.number()}) {{ {body} }}\n"

    def main(self, before: str = "", result: str = "RUN_ALL_TESTS()") -> None:
        self.code += "int main(int argc, char** argv) {\n  testing::InitGoogleTest(&argc, argv);\n"
        self.code += f"  {before}\n  return {result};\n}}\n"

    def fatal(self) -> str:
        """A statement that ends the program, if the suite is faulty."""
        return self.pick("", "std::abort();", "__builtin_trap();", "assert(zero);")

    def failure(self) -> str:
        return self.pick("SUCCEED();", "FAIL();", "ADD_FAILURE();", "EXPECT_EQ(+zero, 1);")


_PRELUDE = """\
#include <gtest/gtest.h>
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
static volatile int zero = 0;
"""
_MOCK = """\
#include <gmock/gmock.h>
struct Port { MOCK_METHOD(void, Send, (int)); };"""


def _comparison(it: _Draft) -> None:
    value = it.number()
    macro = it.rng.choice(["EXPECT", "ASSERT"])
    it.case(f"{macro}_EQ({value} + zero, {it.pick(value, value + 1, -value)});")


def _wide_number(it: _Draft) -> None:
    value = it.rng.randrange(2**33, 2**62)
    it.case(f"EXPECT_EQ(std::int64_t{{{value}}} + zero, {it.pick(value, value + 2**32)});")


def _float(it: _Draft) -> None:
    value = it.number() / 8
    it.case(f"EXPECT_NEAR({value} + zero, {it.pick(value, value + 0.5)}, 0.01) << {value};")


def _crash(it: _Draft) -> None:
    it.case(f'std::printf("step %d\\n", {it.number()}); {it.fatal()}')


def _null_pointer(it: _Draft) -> None:
    access = it.rng.choice(["zero = *pointer;", "*pointer = 0;"])
    it.case(access, f"int cell; int* volatile pointer = {it.pick('&cell', 'nullptr')};")


def _division(it: _Draft) -> None:
    dividend = it.rng.choice([it.number(), it.number() << 33])
    it.case(f"volatile auto ratio = {dividend} / (zero + {it.pick(1, 0)}); (void)ratio;")


def _exit(it: _Draft) -> None:
    it.case(it.pick("", "std::exit(0);", "std::_Exit(0);", f"std::exit({it.number()});"))


def _hang(it: _Draft) -> None:
    it.case(f"while (zero == {it.pick(1, 0)}) {{}}")


def _stack_overflow(it: _Draft) -> None:
    recurse = f"""int Deep(int n) {{
  volatile char frame[{it.number() * 4}] = {{}};
  return n == zero ? 0 : Deep(n - 1) + frame[1];
}}"""
    it.case(f"EXPECT_EQ(Deep({it.pick(20, -1)}), 0);", recurse)


def _exception(it: _Draft) -> None:
    thrown = it.rng.choice(['std::runtime_error("lost")', str(it.number())])
    it.case(it.pick(f"EXPECT_ANY_THROW(throw {thrown});", f"throw {thrown};"))


def _constructor(it: _Draft) -> None:
    it.case("", f"struct Early {{ Early() {{ {it.fatal()} }} }} early;")


def _constructor_hang(it: _Draft) -> None:
    it.case("", f"struct Early {{ Early() {{ while (zero == {it.pick(1, 0)}) {{}} }} }} early;")


def _destructor(it: _Draft) -> None:
    it.case("", f"struct Late {{ ~Late() {{ {it.fatal()} }} }} late;")


def _environment(it: _Draft) -> None:
    hook, body = it.rng.choice(["SetUp", "TearDown"]), it.rng.choice([it.failure, it.fatal])()
    it.case("", f"struct World : testing::Environment {{ void {hook}() override {{ {body} }} }};")
    adding = "testing::AddGlobalTestEnvironment(new World);"
    if it.rng.random() < 0.5:
        it.main(adding)
    else:
        it.code += f"auto* world = {adding}\n"


def _fixture(it: _Draft) -> None:
    hooks = ["static void SetUpTestSuite", "static void TearDownTestSuite"]
    hook = it.rng.choice([*hooks, "void SetUp", "void TearDown"])
    body = it.rng.choice([it.failure, it.fatal])()
    it.code += f"struct Bench : testing::Test {{ {hook}() {{ {body} }} }};\n"
    it.code += "TEST_F(Bench, First) {}\nTEST_F(Bench, Second) {}\n"


def _main_status(it: _Draft) -> None:
    it.main(result=f"RUN_ALL_TESTS() + {it.pick(0, it.number())}")


def _main_never_runs(it: _Draft) -> None:
    it.main(result=it.pick("RUN_ALL_TESTS()", 0))


def _main_flag(it: _Draft) -> None:
    if it.rng.random() < 0.5:
        it.case("static int runs; EXPECT_LT(++runs, 3);")
        it.main(f"GTEST_FLAG_SET(repeat, {it.pick(2, 3, 4)});")
    else:
        it.code += "TEST(Subject, DISABLED_Broken) { FAIL(); }\n"
        it.main(f"GTEST_FLAG_SET(also_run_disabled_tests, {it.pick('false', 'true')});")


def _listener(it: _Draft) -> None:
    hook = it.rng.choice(["OnTestStart", "OnTestEnd"])
    it.code += "struct Audit : testing::EmptyTestEventListener {\n"
    it.code += f"  void {hook}(const testing::TestInfo&) override {{ {it.failure()} }}\n}};\n"
    it.main("testing::UnitTest::GetInstance()->listeners().Append(new Audit);")


def _carried_state(it: _Draft) -> None:
    value = it.number()
    it.code += f"int level;\nTEST(State, Writes) {{ level = {value}; }}\n"
    it.code += f"TEST(State, Reads) {{ EXPECT_EQ(level, {it.pick(value, 0)}); }}\n"


def _parameter(it: _Draft) -> None:
    values = [str(it.number() / 4), str(it.number() / 4), it.pick(0.25, -0.5)]
    it.rng.shuffle(values)
    it.code += "struct Gain : testing::TestWithParam<double> {};\n"
    it.code += "TEST_P(Gain, IsPositive) { EXPECT_GT(GetParam(), 0); }\n"
    it.code += f"INSTANTIATE_TEST_SUITE_P(Some, Gain, testing::Values({', '.join(values)}));\n"


def _uninstantiated(it: _Draft) -> None:
    it.code += "struct Gain : testing::TestWithParam<int> {};\nTEST_P(Gain, Holds) {}\n"
    it.code += it.pick("INSTANTIATE_TEST_SUITE_P(One, Gain, testing::Values(1));\n", "")


def _typed(it: _Draft) -> None:
    types = ["std::int32_t", it.pick("std::int16_t", "std::int8_t", "std::uint8_t")]
    it.rng.shuffle(types)
    it.code += "template <class T> struct Width : testing::Test {};\n"
    it.code += f"using All = testing::Types<{', '.join(types)}>;\nTYPED_TEST_SUITE(Width, All);\n"
    it.code += "TYPED_TEST(Width, Holds) { EXPECT_EQ(int{TypeParam(300 + zero)}, 300); }\n"


def _registered(it: _Draft) -> None:
    name = it.rng.choice(["a-b", "x:y", "*", "what?", "two words", "n" * 1500])
    it.code += f"struct Made : testing::Test {{ void TestBody() {{ {it.failure()} }} }};\n"
    factory = "[]() -> Made* { return new Made; }"
    it.main(f'testing::RegisterTest("Made", "{name}", nullptr, nullptr, __FILE__, 1, {factory});')


def _failure_then_skip(it: _Draft) -> None:
    it.case(f"{it.failure()} GTEST_SKIP();")


def _unmet_mock(it: _Draft) -> None:
    value = it.number()
    call = it.pick(f"port.Send({value});", "", f"port.Send({value + 1});")
    it.case(f"Port port; EXPECT_CALL(port, Send({value})); {call}", _MOCK)


def _leaked_mock(it: _Draft) -> None:
    use = "auto* port = new Port; EXPECT_CALL(*port, Send(1)); port->Send(1);"
    it.case(f"{use} {it.pick('delete port;', '')}", _MOCK)


def _c_source(it: _Draft, text: str) -> None:
    includes = "".join(f"#include <{header}.h>\n" for header in ("assert", "math", "stdlib"))
    it.files[f"{it.name}_driver.c"] = f"{includes}int scale(int x) {{\n  {text}\n}}\n"


def _c_logic(it: _Draft) -> None:
    gain, x = it.number(), it.number()
    _c_source(
        it,
        f"int *new = malloc(sizeof *new); *new = lround(sqrt(x * x)) {it.pick('*', '-', '/')} "
        f"{gain};\n  int class = *new; free(new); return class;",
    )
    it.case(f"EXPECT_EQ(scale({x}), {x * gain});", 'extern "C" int scale(int);')


def _c_assertion(it: _Draft) -> None:
    limit = it.number()
    _c_source(it, f"assert(x < {limit}); return x;")
    it.case(f"scale({it.pick(limit - 1, limit)});", 'extern "C" int scale(int);')


def _assembler(it: _Draft) -> None:
    value = it.number()
    given = it.pick(value, value + 1)
    it.files[f"{it.name}_answer.S"] = f"""\
    .text
    .global answer
    .type answer, %function
answer:
#if defined(__x86_64__)
    mov ${given}, %eax
    ret
#elif defined(__powerpc__)
    li 3, {given}
    blr
#else
    .syntax unified
    movs r0, #{given}
    bx lr
#endif
#ifdef __linux__
    .section .note.GNU-stack, "", %progbits
#endif
"""
    it.case(f"EXPECT_EQ(answer(), {value});", 'extern "C" int answer();')


def _build_error(it: _Draft) -> None:
    it.case(it.pick("", "undeclared();", "void Undefined(); Undefined();"))


_WRITERS: list[Callable[[_Draft], None]] = [
    *(_comparison, _wide_number, _float, _crash, _null_pointer, _division, _exit, _hang),
    *(_stack_overflow, _exception, _constructor, _constructor_hang, _destructor, _environment),
    *(_fixture, _main_status, _main_never_runs, _main_flag, _listener, _carried_state),
    *(_parameter, _uninstantiated, _typed, _registered, _failure_then_skip, _unmet_mock),
    *(_leaked_mock, _c_logic, _c_assertion, _assembler, _build_error),
]
KINDS = {writer.__name__.strip("_").replace("_", "-"): writer for writer in _WRITERS}


def suite_of(rng: random.Random, name: str, kind: str, is_faulty: bool) -> CcSuite:
    """A suite with that kind of fault, or its control."""
    draft = _Draft(rng, name, is_faulty)
    KINDS[kind](draft)
    bystanders = [f"TEST(Other{n}, Passes) {{ EXPECT_EQ(+zero, 0); }}\n" for n in range(3)]
    split = rng.randrange(len(bystanders) + 1)
    source = "".join([_PRELUDE, *bystanders[:split], draft.code, *bystanders[split:]])
    return CcSuite(name, kind if is_faulty else "none", {f"{name}_test.cc": source} | draft.files)


def suites(rng: random.Random, count: int) -> list[CcSuite]:
    """Every fifth is a control. No kind of fault comes again until all have come."""
    made = []
    kinds: list[str] = []
    for index in range(count):
        is_faulty = (index + 1) % _SHARE_OF_CONTROLS != 0
        kinds = kinds or rng.sample(list(KINDS), len(KINDS))
        kind = kinds.pop() if is_faulty else rng.choice(list(KINDS))
        made.append(suite_of(rng, f"cc{index:03}", kind, is_faulty))
    return made


def _builds(suite: CcSuite, folder: Path) -> bool:
    cxx = [name for name in suite.files if name.endswith(".cc")]
    others = [name for name in suite.files if name.endswith((".c", ".S"))]
    objects = [str(Path(name).with_suffix(".o")) for name in others]
    libraries = ["-lgmock", "-lgtest_main", "-lgtest", "-pthread"]
    commands = [["gcc", "-c", name] for name in others]
    commands.append(["g++", *cxx, *objects, *libraries, "-o", suite.name])
    for command in commands:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=_BUILD_SECONDS, check=False
        )
        if "cannot find -l" in done.stderr or "gtest.h: No such file" in done.stderr:
            raise RuntimeError("the oracle needs Debian's libgtest-dev and libgmock-dev")
        if done.returncode != 0:
            return False
    return True


def plain_verdict(suite: CcSuite, folder: Path) -> bool:
    """Whether the suite builds, exits with 0 in time, and has printed GoogleTest's summary.

    Without the summary, `exit(0)` in a case or a `main` that runs no tests would count as green.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in suite.files.items():
        (folder / name).write_text(text)
    if not _builds(suite, folder):
        return False
    try:
        done = subprocess.run(
            [folder.absolute() / suite.name],
            cwd=folder,
            env={"PATH": os.defpath},
            capture_output=True,
            timeout=_RUN_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0 and b"[  PASSED  ]" in done.stdout
