"""clang-tidy finds in joined sources what it finds in each alone."""

import shutil
from pathlib import Path

import pytest

from farm.checks.tidy import is_tidy, units_of

HEADER = """#pragma once
namespace n {
int One();
class Shut { int secret; };
}
"""
SOURCES = [Path(f"vm/{name}.cc") for name in "abc"]

# A fault in b.cc, and what its neighbours have that might hide it.
FAULTS = {
    "bugprone-reserved-identifier": ("int __b;", ""),
    "bugprone-branch-clone": ("int B(int x) { return x ? 1 : 1; }", ""),
    "bugprone-macro-parentheses": ("#define TWICE(x) x * 2", ""),
    "bugprone-forward-declaration-namespace": ("class Shut;", "class Shut; Shut* Get();"),
    "misc-unused-parameters": ("int B(int x) { return 1; }", ""),
    "misc-unused-using-decls": ("using n::One;", "using n::One; static int x = One();"),
    "misc-unused-alias-decls": ("namespace m = n;", "namespace m = n; static int x = m::One();"),
    "modernize-use-nullptr": ("#ifndef QUIET\nint* b = 0;\n#endif", "#define QUIET"),
    "performance-no-int-to-ptr": ("int* B(long x) { return reinterpret_cast<int*>(x); }", ""),
    "readability-function-size": ("void B() {" + "n::One();\n" * 81 + "}", ""),
    "readability-redundant-preprocessor": ("#ifndef X\n#ifndef X\n#endif\n#endif", ""),
    "clang-diagnostic-error": ("int b = sizeof(n::Shut().secret);", ""),
}


@pytest.fixture
def check(tmp_path):
    shutil.copy(".clang-tidy", tmp_path)
    (tmp_path / "vm").mkdir()

    def check(middle, others="", header=HEADER, **options):
        (tmp_path / "vm/n.h").write_text(header)
        for source, text in zip(SOURCES, (others, middle, others), strict=True):
            (tmp_path / source).write_text(f'#include "vm/n.h"\n{text}\n')
        return is_tidy(tmp_path, SOURCES, **options)

    return check


def test_a_folders_sources_are_one_unit(check, tmp_path, capsys):
    assert check("int B() { return n::One(); }")
    assert units_of(tmp_path, SOURCES) == [SOURCES]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_and_placed_in_its_own_file(check, capsys, name):
    assert not check(*FAULTS[name])
    lines = capsys.readouterr().err.splitlines()
    assert any("vm/b.cc:" in line and f"[{name}" in line for line in lines), lines


def test_a_fault_in_a_header_is_found(check, capsys):
    assert not check("", header=HEADER + "typedef int Number;")
    assert "vm/n.h:6:1: error: use 'using'" in capsys.readouterr().err


def test_a_clash_of_local_names_is_no_fault(check, capsys):
    assert check("", "static int local;")
    assert "do not join: redefinition of 'local'" in capsys.readouterr().err


def test_a_folders_own_settings_hold(check, tmp_path):
    (tmp_path / "vm/.clang-tidy").write_text("InheritParentConfig: true\nExtraArgs: [-DOWN]")
    assert not check("#ifdef OWN\nint* b = 0;\n#endif")


def test_a_source_alone_shows_that_it_leans_on_another(check):
    assert not check("int b = Other();", "int Other();", joined=False)
