"""Finds imports that cannot work in the sandbox, wherever in a file they are."""

import ast
import sys
from importlib.machinery import PathFinder

from .libraries import known_refusal
from .project import PACKAGES, Project, Source
from .report import Place, literal
from .versions import newer_import

_IMPORT_FUNCTIONS = ("importlib.import_module", "__import__")


def check_imports(project: Project, source: Source) -> None:
    optional = _optional(source) if project.format > 1 else set()
    for node in source.nodes:
        if node in optional:
            continue
        if isinstance(node, ast.Import):
            for alias in node.names:
                _check(project, source.place(node), alias.name, [])
        elif isinstance(node, ast.ImportFrom):
            members = [alias.name for alias in node.names]
            _check(project, source.place(node), source.imported_from(node), members)
        elif isinstance(node, ast.Call) and node.args and isinstance(name := literal(node.args[0]), str):
            callee = (project.origin(source, node.func) or "").removeprefix(f"{source.module}.")
            if callee in _IMPORT_FUNCTIONS:
                _check(project, source.place(node), name, [])


def _optional(source: Source) -> set[ast.AST]:
    """What runs only for a type checker, or with a handler for a failed import."""
    guarded: list[ast.stmt] = []
    for node in source.nodes:
        if isinstance(node, ast.If) and ast.unparse(node.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING"):
            guarded += node.body
        elif isinstance(node, ast.Try):
            caught = " ".join(ast.unparse(handler.type) for handler in node.handlers if handler.type)
            guarded += node.body if "ImportError" in caught or "ModuleNotFoundError" in caught else []
    return {node for statement in guarded for node in ast.walk(statement)}


def _check(project: Project, at: Place, module: str, members: list[str]) -> None:
    top = module.partition(".")[0]
    names = [module, *(f"{module}.{member}" for member in members)]
    if needed := next(filter(None, map(newer_import, names)), None):
        project.report(at, "newer_runtime_needed", needed)
    elif project.format > 1 and (refusal := known_refusal(names)):
        project.report(at, "library_unusable", refusal)
    elif top in PACKAGES:
        if module not in project.files and not (project.root / module.replace(".", "/")).is_dir():
            project.report(at, "module_not_found", module)
    elif top and top != "shimpz" and top not in sys.stdlib_module_names:
        if project.format > 1 and PathFinder.find_spec(top, [str(project.root / ".libraries")]):
            return
        is_own = f"lib.{top}" in project.files or (project.root / f"{top}.py").is_file()
        project.report(at, "module_not_found" if is_own else "third_party_import", top)
