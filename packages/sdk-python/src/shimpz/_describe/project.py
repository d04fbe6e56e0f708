"""An Assistant's modules as syntax trees. Nothing here runs them."""

import ast
import typing
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType

import shimpz

from .report import Finding, Place, explain, shorten
from .versions import newer_syntax

PACKAGES = ("actions", "lib")
_EXPORTS = {"shimpz": shimpz.__all__, "typing": typing.__all__}
_ALIAS_HOPS = 32


@dataclass(frozen=True)
class Source:
    file: str
    module: str
    tree: ast.Module
    nodes: list[ast.AST]
    code: CodeType

    def place(self, node: ast.stmt | ast.expr | ast.arg | ast.keyword) -> Place:
        return {"file": self.file, "line": node.lineno}

    def imported_from(self, node: ast.ImportFrom) -> str:
        """The absolute name of the module after `from`."""
        package = self.file.split("/")[: -node.level] if node.level else []
        return ".".join([*package, *filter(None, [node.module])])


class Project:
    def __init__(self, root: Path, format: int) -> None:
        self.root = root
        self.format = format
        self.findings: list[Finding] = []
        #: In format 2: the statements that failed at import, and the names that they would have bound.
        self.failed: set[ast.stmt] = set()
        self.lost: set[str] = set()
        #: By module name: every file, and those that compile.
        self.files = {_module_name(file): file for file in _python_files(root)}
        self.sources: dict[str, Source] = {}
        for module, file in self.files.items():
            self._parse(module, file)
        self._names = {module: dict(_bindings(source)) for module, source in self.sources.items()}

    def report(self, at: Place, code: str, detail: str = "") -> None:
        self.findings.append({"at": at, "code": code, "detail": shorten(detail)})

    def origin(self, source: Source, node: ast.AST) -> str | None:
        """What a name stands for, such as `shimpz.text`, through imports, aliases and re-exports."""
        dotted = _dotted(node)
        if dotted is None:
            return None
        name = f"{source.module}.{dotted}"
        for _ in range(_ALIAS_HOPS):
            target = self._follow(name)
            if target is None:
                break
            name = target
        return name

    def _follow(self, name: str) -> str | None:
        parts = name.split(".")
        for end in range(len(parts) - 1, 0, -1):
            names = self._names.get(".".join(parts[:end]))
            if names is not None:
                target = names.get(parts[end])
                return ".".join([target, *parts[end + 1 :]]) if target else self._starred(names, parts[end:])
        return None

    def _starred(self, names: dict[str, str], parts: list[str]) -> str | None:
        if parts[0] in names:
            return None
        modules = [module for name, module in names.items() if name.startswith("*")]
        exporting = [m for m in modules if parts[0] in self._names.get(m, _EXPORTS.get(m, ()))]
        # One of the project's modules may itself have the name from a star import.
        own = [module for module in modules if module in self._names]
        return next((".".join([module, *parts]) for module in exporting[::-1] + own), None)

    def _parse(self, module: str, file: str) -> None:
        path = self.root / file
        content = path.read_bytes()
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(content, str(path))
                code = compile(content, str(path), "exec", dont_inherit=True)
        except SyntaxError as error:
            at: Place = {"file": file, "line": max(error.lineno or 1, 1)}
            if needed := newer_syntax(error):
                self.report(at, "newer_runtime_needed", needed)
            else:
                self.report(at, "syntax_error", error.msg)
        except (ValueError, RecursionError, MemoryError) as error:
            self.report({"file": file, "line": 1}, "syntax_error", explain(error))
        else:
            self.sources[module] = Source(file, module, tree, list(ast.walk(tree)), code)


def _python_files(root: Path) -> list[str]:
    paths = [*root.glob("actions/*.py"), *root.glob("lib/**/*.py")]
    return sorted(path.relative_to(root).as_posix() for path in paths if path.is_file())


def _module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _dotted(node: ast.AST) -> str | None:
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    return ".".join([node.id, *attributes]) if isinstance(node, ast.Name) else None


def _bindings(source: Source) -> Iterator[tuple[str, str]]:
    """Each name with what it stands for: nothing for the module's own, and `*m` for a star import."""
    for node in source.nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
        elif isinstance(node, ast.ImportFrom):
            module = source.imported_from(node)
            for alias in node.names:
                if alias.name == "*":
                    yield f"*{module}", module
                else:
                    yield alias.asname or alias.name, f"{module}.{alias.name}"
    for node in source.tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name, ""
        elif isinstance(node, ast.Assign) and (dotted := _dotted(node.value)):
            for target in node.targets:
                if isinstance(target, ast.Name):
                    yield target.id, f"{source.module}.{dotted}"
