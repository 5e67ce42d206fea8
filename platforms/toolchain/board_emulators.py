"""Finds the emulators that boards name. Bazel needs them before it has evaluated any BUILD file."""

import ast
from collections.abc import Iterator
from pathlib import Path


class BoardFiles:
    """Parses the Starlark files of one workspace, and records which files it has read."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.read: dict[Path, ast.Module] = {}

    def emulators(self, build_file: Path) -> list[list[str]]:
        """The strings of each `emulator` argument, with those of the variables that it uses."""
        commands = [
            list(self._strings(node.value, build_file, frozenset()))
            for node in ast.walk(self._parsed(build_file))
            if isinstance(node, ast.keyword) and node.arg == "emulator"
        ]
        return [command for command in commands if command]

    def _parsed(self, file: Path) -> ast.Module:
        if file not in self.read:
            try:
                self.read[file] = ast.parse(file.read_bytes())
            except (OSError, SyntaxError, ValueError):  # Bazel gives a better message.
                self.read[file] = ast.parse("")
        return self.read[file]

    def _strings(
        self, node: ast.AST, file: Path, seen: frozenset[tuple[Path, str]]
    ) -> Iterator[str]:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.Name):
            yield from self._strings_of(node.id, file, seen)
        elif isinstance(node, ast.BinOp) and not any(
            isinstance(child, ast.List) for child in ast.walk(node)
        ):
            left, right = (
                list(self._strings(side, file, seen)) for side in (node.left, node.right)
            )
            yield from left + right
            if len(left) == len(right) == 1:  # Such as a folder and a program in it.
                yield left[0] + right[0]
        else:
            for child in ast.iter_child_nodes(node):
                yield from self._strings(child, file, seen)

    def _strings_of(
        self, name: str, file: Path, seen: frozenset[tuple[Path, str]]
    ) -> Iterator[str]:
        if (file, name) in seen:
            return
        seen |= {(file, name)}
        for statement in self._parsed(file).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=target)]) if target == name:
                    yield from self._strings(statement.value, file, seen)
                case ast.FunctionDef(name=function) if function == name:
                    yield from self._strings(statement, file, seen)
                case ast.Expr(value=ast.Call(func=ast.Name(id="load")) as load):
                    label, *names = map(ast.literal_eval, load.args)
                    loaded = {symbol: symbol for symbol in names}
                    loaded |= {
                        keyword.arg: ast.literal_eval(keyword.value) for keyword in load.keywords
                    }
                    if name in loaded and not label.startswith("@"):
                        yield from self._strings_of(loaded[name], self._file(label, file), seen)

    def _file(self, label: str, loader: Path) -> Path:
        folder = self._root if label.startswith("//") else loader.parent
        return folder / label.replace(":", "/").lstrip("/")
