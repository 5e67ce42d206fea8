"""Which sources have changed in more than their comments and layout."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

from support.git import Repository

_CXX_TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/
    | (R"\(.*?\)" | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])' | \w+ | \S)""",
    re.DOTALL | re.VERBOSE,
)


def _code(file: Path, source: bytes) -> object:
    if file.suffix != ".bzl" and file.name != "BUILD":
        return list(filter(None, _CXX_TOKEN.findall(source.decode(errors="replace"))))
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.dump(tree)


def edited_code(
    repository: Repository, since: str, until: str | None, paths: Sequence[str]
) -> list[str]:
    """The files whose code changed between two commits, without docs and tests.

    If `until` is None, the working tree is compared.
    """

    def differs(file: Path) -> bool:
        if until:
            now = repository.file_at(until, file)
        else:
            now = path.read_bytes() if (path := repository.root / file).exists() else b""
        return _code(file, repository.file_at(since, file)) != _code(file, now)

    files = map(Path, repository.changed_files(since, until, paths))
    return [
        str(file)
        for file in files
        if file.suffix != ".md" and not file.stem.endswith("_test") and differs(file)
    ]
