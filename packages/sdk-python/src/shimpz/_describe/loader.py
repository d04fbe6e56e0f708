"""Imports an Assistant's modules, naming each one as it runs and blaming a failure on its line."""

import __future__

import ast
import functools
import importlib
import importlib.abc
import importlib.util
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import shimpz

from .libraries import import_refusal
from .project import Project, Source
from .report import Place, explain
from .versions import needs

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class _BrokenModuleError(BaseException):
    """A module whose own fault is already in the report."""


class Loader(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, project: Project, progress: Callable[[str], None]) -> None:
        self._project = project
        self._progress = progress
        self._running: list[str] = []
        self._failures: dict[str, BaseException] = {}
        self._by_path = {source.code.co_filename: source for source in project.sources.values()}
        sys.meta_path.insert(0, self)
        # A missing description is already in the report, and must not hide the Action's other faults.
        shimpz.action = functools.partial(shimpz.action, description="")

    def load(self, source: Source) -> ModuleType | None:
        try:
            return importlib.import_module(source.module)
        except _BrokenModuleError:
            return None
        except BaseException as error:
            self._blame(source, error)
            return None

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        file = self._project.files.get(fullname)
        if file is None:
            return None
        location = self._project.root / file
        folders = [str(location.parent)] if location.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(
            fullname, location, loader=self, submodule_search_locations=folders
        )

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        source = self._project.sources.get(name)
        if source is None:
            raise _BrokenModuleError
        # Python would run a failing module again for each Action that imports it.
        if name in self._failures:
            raise self._failures[name]
        self._running.append(source.file)
        self._progress(source.file)
        try:
            exec(source.code, vars(module))
        except BaseException as error:
            if self._project.format == 1 or isinstance(error, MemoryError):
                self._failures[name] = error
                raise
            self._go_on(source, vars(module), error)
        finally:
            self._running.pop()
            if self._running:
                self._progress(self._running[-1])

    def _go_on(self, source: Source, names: dict[str, Any], error: BaseException) -> None:
        """Runs the statements after the one that failed, so that the file's other faults show too."""
        line = next(n for frame, n in traceback.walk_tb(error.__traceback__) if frame.f_code is source.code)
        failed, *rest = [each for each in source.tree.body if (each.end_lineno or 0) >= line]
        self._note_failure(source, failed, names, error)
        for statement in rest:
            if failure := _try(source, statement, names, source.code.co_flags & _LAZY_ANNOTATIONS):
                self._note_failure(source, statement, names, failure)

    def _note_failure(
        self, source: Source, statement: ast.stmt, names: dict[str, Any], error: BaseException
    ) -> None:
        lost = self._project.lost
        missing = getattr(error, "name", None) if isinstance(error, NameError | AttributeError) else None
        imported = [alias.name for alias in statement.names] if isinstance(statement, ast.ImportFrom) else []
        follows = missing in lost or (isinstance(error, ImportError) and not lost.isdisjoint(imported))
        if not (follows or isinstance(error, _BrokenModuleError)):
            self._blame(source, error)
        if isinstance(error, NameError) and missing:
            lost.add(missing)
        # If only its annotations are at fault, the rest of a definition can still be judged.
        is_definition = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        if not (is_definition and missing and not _try(source, statement, names, _LAZY_ANNOTATIONS)):
            self._project.failed.add(statement)
            lost.update(_bound_names(statement))

    def _blame(self, source: Source, error: BaseException) -> None:
        line = 1
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename in self._by_path:
                source, line = self._by_path[frame.f_code.co_filename], number or 1
        at: Place = {"file": source.file, "line": line}
        # A refused import or a bare `@action` is already in the report.
        is_known = any(found["at"] == at for found in self._project.findings)
        if is_known and isinstance(error, ImportError | TypeError):
            return
        if refusal := import_refusal(self._project, error):
            self._project.report(at, "library_unusable", refusal)
        elif isinstance(error, NameError) and (needed := _forward_reference(source, line, error.name)):
            self._project.report(at, "newer_runtime_needed", needed)
        else:
            code = "import_exited" if isinstance(error, SystemExit) else "import_failed"
            self._project.report(at, code, explain(error))


def _try(source: Source, statement: ast.stmt, names: dict[str, Any], flags: int) -> BaseException | None:
    try:
        exec(compile(ast.Module([statement], []), source.code.co_filename, "exec", flags, True), names)
    except BaseException as error:
        return error
    return None


def _bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [statement.name]
    nodes = list(ast.walk(statement))
    imported = [(node.asname or node.name).partition(".")[0] for node in nodes if isinstance(node, ast.alias)]
    return imported + [
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]


def _forward_reference(source: Source, line: int, name: str | None) -> str | None:
    annotations = [
        getattr(node, "annotation", None) or getattr(node, "returns", None) for node in source.nodes
    ]
    in_annotation = any(
        isinstance(node, ast.Name) and node.id == name and node.lineno == line
        for annotation in filter(None, annotations)
        for node in ast.walk(annotation)
    )
    if in_annotation and any(isinstance(node, ast.ClassDef) and node.name == name for node in source.nodes):
        return needs(14, f"Naming `{name}` without quotes before its definition ends")
    return None
