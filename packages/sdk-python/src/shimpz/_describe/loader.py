"""Imports an Assistant's modules, naming each one as it runs and blaming a failure on its line."""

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

import shimpz

from .project import Project, Source
from .report import Place, explain
from .versions import needs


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
            self._failures[name] = error
            raise
        finally:
            self._running.pop()
            if self._running:
                self._progress(self._running[-1])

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
        if isinstance(error, NameError) and (needed := _forward_reference(source, line, error.name)):
            self._project.report(at, "newer_runtime_needed", needed)
        else:
            code = "import_exited" if isinstance(error, SystemExit) else "import_failed"
            self._project.report(at, code, explain(error))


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
