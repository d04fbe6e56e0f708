"""Imports an Action's module from its known place. A search for it costs more than most Actions do."""

import importlib
import marshal
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType

_PACKAGE = "actions"
# PEP 552.
_HEADER_BYTES = 16


def load(root: str, name: str) -> ModuleType:
    folder = f"{root}/{_PACKAGE}"
    bytecode = f"{folder}/__pycache__/{name}.{sys.implementation.cache_tag}.pyc"
    if _PACKAGE in sys.modules or os.path.exists(f"{folder}/__init__.py") or not os.path.exists(bytecode):
        return importlib.import_module(f"{_PACKAGE}.{name}")
    with open(bytecode, "rb", buffering=0) as file:
        code = marshal.loads(file.readall()[_HEADER_BYTES:])
    return execute(folder, name, code)


def execute(folder: str, name: str, code: CodeType) -> ModuleType:
    """Leaves what an import would, had the folder an empty `__init__.py`."""
    package = _register(_PACKAGE, f"{folder}/__init__.py", [folder])
    module = _register(f"{_PACKAGE}.{name}", f"{folder}/{name}.py", None)
    exec(code, vars(module))
    setattr(package, name, module)
    return sys.modules[f"{_PACKAGE}.{name}"]


def _register(name: str, path: str, folders: list[str] | None) -> ModuleType:
    spec = ModuleSpec(name, SourceFileLoader(name, path), origin=path)
    spec.submodule_search_locations, spec.has_location = folders, True
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(__spec__=spec, __loader__=spec.loader, __file__=path, __package__=_PACKAGE)
    if folders:
        module.__path__ = folders
    return module
