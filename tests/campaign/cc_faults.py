"""Seeded GoogleTest suites with a planted fault. Plain GoogleTest is the oracle for them.

A suite needs only `@googletest//:gmock`, and behaves alike on Linux and on `mps2-an385`. Suites of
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
_CONTROL_INTERVAL = 5


@dataclass(frozen=True)
class CcSuite:
    name: str
    kind: str
    """The kind of its fault, or "none" for a control."""
    files: dict[str, str]
    """The text of each file. File names start with the suite's, so suites can share a folder."""


@dataclass
class _Draft:
    """A suite under construction.

    A control has the same code as a faulty suite, without the fault.
    """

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


def _comparison(draft: _Draft) -> None:
    value = draft.number()
    macro = draft.rng.choice(["EXPECT", "ASSERT"])
    draft.case(f"{macro}_EQ({value} + zero, {draft.pick(value, value + 1, -value)});")


def _wide_number(draft: _Draft) -> None:
    value = draft.rng.randrange(2**33, 2**62)
    draft.case(f"EXPECT_EQ(std::int64_t{{{value}}} + zero, {draft.pick(value, value + 2**32)});")


def _float(draft: _Draft) -> None:
    value = draft.number() / 8
    draft.case(f"EXPECT_NEAR({value} + zero, {draft.pick(value, value + 0.5)}, 0.01) << {value};")


def _crash(draft: _Draft) -> None:
    draft.case(f'std::printf("step %d\\n", {draft.number()}); {draft.fatal()}')


def _null_pointer(draft: _Draft) -> None:
    access = draft.rng.choice(["zero = *pointer;", "*pointer = 0;"])
    draft.case(access, f"int cell; int* volatile pointer = {draft.pick('&cell', 'nullptr')};")


def _division(draft: _Draft) -> None:
    dividend = draft.rng.choice([draft.number(), draft.number() << 33])
    draft.case(f"volatile auto ratio = {dividend} / (zero + {draft.pick(1, 0)}); (void)ratio;")


def _exit(draft: _Draft) -> None:
    draft.case(draft.pick("", "std::exit(0);", "std::_Exit(0);", f"std::exit({draft.number()});"))


def _hang(draft: _Draft) -> None:
    draft.case(f"while (zero == {draft.pick(1, 0)}) {{}}")


def _stack_overflow(draft: _Draft) -> None:
    recurse = f"""int Deep(int n) {{
  volatile char frame[{draft.number() * 4}] = {{}};
  return n == zero ? 0 : Deep(n - 1) + frame[1];
}}"""
    draft.case(f"EXPECT_EQ(Deep({draft.pick(20, -1)}), 0);", recurse)


def _exception(draft: _Draft) -> None:
    thrown = draft.rng.choice(['std::runtime_error("lost")', str(draft.number())])
    draft.case(draft.pick(f"EXPECT_ANY_THROW(throw {thrown});", f"throw {thrown};"))


def _constructor(draft: _Draft) -> None:
    draft.case("", f"struct Early {{ Early() {{ {draft.fatal()} }} }} early;")


def _constructor_hang(draft: _Draft) -> None:
    draft.case(
        "", f"struct Early {{ Early() {{ while (zero == {draft.pick(1, 0)}) {{}} }} }} early;"
    )


def _destructor(draft: _Draft) -> None:
    draft.case("", f"struct Late {{ ~Late() {{ {draft.fatal()} }} }} late;")


def _environment(draft: _Draft) -> None:
    hook, body = (
        draft.rng.choice(["SetUp", "TearDown"]),
        draft.rng.choice([draft.failure, draft.fatal])(),
    )
    draft.case(
        "", f"struct World : testing::Environment {{ void {hook}() override {{ {body} }} }};"
    )
    adding = "testing::AddGlobalTestEnvironment(new World);"
    if draft.rng.random() < 0.5:
        draft.main(adding)
    else:
        draft.code += f"auto* world = {adding}\n"


def _fixture(draft: _Draft) -> None:
    hooks = ["static void SetUpTestSuite", "static void TearDownTestSuite"]
    hook = draft.rng.choice([*hooks, "void SetUp", "void TearDown"])
    body = draft.rng.choice([draft.failure, draft.fatal])()
    draft.code += f"struct Bench : testing::Test {{ {hook}() {{ {body} }} }};\n"
    draft.code += "TEST_F(Bench, First) {}\nTEST_F(Bench, Second) {}\n"


def _main_status(draft: _Draft) -> None:
    draft.main(result=f"RUN_ALL_TESTS() + {draft.pick(0, draft.number())}")


def _main_never_runs(draft: _Draft) -> None:
    draft.main(result=draft.pick("RUN_ALL_TESTS()", 0))


def _main_flag(draft: _Draft) -> None:
    if draft.rng.random() < 0.5:
        draft.case("static int runs; EXPECT_LT(++runs, 3);")
        draft.main(f"GTEST_FLAG_SET(repeat, {draft.pick(2, 3, 4)});")
    else:
        draft.code += "TEST(Subject, DISABLED_Broken) { FAIL(); }\n"
        draft.main(f"GTEST_FLAG_SET(also_run_disabled_tests, {draft.pick('false', 'true')});")


def _listener(draft: _Draft) -> None:
    hook = draft.rng.choice(["OnTestStart", "OnTestEnd"])
    draft.code += "struct Audit : testing::EmptyTestEventListener {\n"
    draft.code += f"  void {hook}(const testing::TestInfo&) override {{ {draft.failure()} }}\n}};\n"
    draft.main("testing::UnitTest::GetInstance()->listeners().Append(new Audit);")


def _carried_state(draft: _Draft) -> None:
    value = draft.number()
    draft.code += f"int level;\nTEST(State, Writes) {{ level = {value}; }}\n"
    draft.code += f"TEST(State, Reads) {{ EXPECT_EQ(level, {draft.pick(value, 0)}); }}\n"


def _parameter(draft: _Draft) -> None:
    values = [str(draft.number() / 4), str(draft.number() / 4), draft.pick(0.25, -0.5)]
    draft.rng.shuffle(values)
    draft.code += "struct Gain : testing::TestWithParam<double> {};\n"
    draft.code += "TEST_P(Gain, IsPositive) { EXPECT_GT(GetParam(), 0); }\n"
    draft.code += f"INSTANTIATE_TEST_SUITE_P(Some, Gain, testing::Values({', '.join(values)}));\n"


def _uninstantiated(draft: _Draft) -> None:
    draft.code += "struct Gain : testing::TestWithParam<int> {};\nTEST_P(Gain, Holds) {}\n"
    draft.code += draft.pick("INSTANTIATE_TEST_SUITE_P(One, Gain, testing::Values(1));\n", "")


def _typed(draft: _Draft) -> None:
    types = ["std::int32_t", draft.pick("std::int16_t", "std::int8_t", "std::uint8_t")]
    draft.rng.shuffle(types)
    draft.code += "template <class T> struct Width : testing::Test {};\n"
    draft.code += (
        f"using All = testing::Types<{', '.join(types)}>;\nTYPED_TEST_SUITE(Width, All);\n"
    )
    draft.code += "TYPED_TEST(Width, Holds) { EXPECT_EQ(int{TypeParam(300 + zero)}, 300); }\n"


def _registered(draft: _Draft) -> None:
    name = draft.rng.choice(["a-b", "x:y", "*", "what?", "two words", "n" * 1500])
    draft.code += f"struct Made : testing::Test {{ void TestBody() {{ {draft.failure()} }} }};\n"
    factory = "[]() -> Made* { return new Made; }"
    draft.main(
        f'testing::RegisterTest("Made", "{name}", nullptr, nullptr, __FILE__, 1, {factory});'
    )


def _failure_then_skip(draft: _Draft) -> None:
    draft.case(f"{draft.failure()} GTEST_SKIP();")


def _unmet_mock(draft: _Draft) -> None:
    value = draft.number()
    call = draft.pick(f"port.Send({value});", "", f"port.Send({value + 1});")
    draft.case(f"Port port; EXPECT_CALL(port, Send({value})); {call}", _MOCK)


def _leaked_mock(draft: _Draft) -> None:
    use = "auto* port = new Port; EXPECT_CALL(*port, Send(1)); port->Send(1);"
    draft.case(f"{use} {draft.pick('delete port;', '')}", _MOCK)


def _c_source(draft: _Draft, text: str) -> None:
    includes = "".join(f"#include <{header}.h>\n" for header in ("assert", "math", "stdlib"))
    draft.files[f"{draft.name}_driver.c"] = f"{includes}int scale(int x) {{\n  {text}\n}}\n"


def _c_logic(draft: _Draft) -> None:
    gain, argument = draft.number(), draft.number()
    _c_source(
        draft,
        f"int *new = malloc(sizeof *new); *new = lround(sqrt(x * x)) {draft.pick('*', '-', '/')} "
        f"{gain};\n  int class = *new; free(new); return class;",
    )
    draft.case(f"EXPECT_EQ(scale({argument}), {argument * gain});", 'extern "C" int scale(int);')


def _c_assertion(draft: _Draft) -> None:
    limit = draft.number()
    _c_source(draft, f"assert(x < {limit}); return x;")
    draft.case(f"scale({draft.pick(limit - 1, limit)});", 'extern "C" int scale(int);')


def _assembler(draft: _Draft) -> None:
    value = draft.number()
    given = draft.pick(value, value + 1)
    draft.files[f"{draft.name}_answer.S"] = f"""\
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
    draft.case(f"EXPECT_EQ(answer(), {value});", 'extern "C" int answer();')


def _build_error(draft: _Draft) -> None:
    draft.case(draft.pick("", "undeclared();", "void Undefined(); Undefined();"))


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
    bystanders = [f"TEST(Other{index}, Passes) {{ EXPECT_EQ(+zero, 0); }}\n" for index in range(3)]
    split = rng.randrange(len(bystanders) + 1)
    source = "".join([_PRELUDE, *bystanders[:split], draft.code, *bystanders[split:]])
    return CcSuite(name, kind if is_faulty else "none", {f"{name}_test.cc": source} | draft.files)


def suites(rng: random.Random, count: int) -> list[CcSuite]:
    """Returns `count` suites, of which every fifth is a control.

    No kind of fault repeats until every kind has been used.
    """
    made = []
    kinds: list[str] = []
    for index in range(count):
        is_faulty = (index + 1) % _CONTROL_INTERVAL != 0
        if not kinds:
            kinds = rng.sample(list(KINDS), len(KINDS))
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
