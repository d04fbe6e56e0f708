"""Imports a package's libraries once, and then forks its attempts. `keeper.py` keeps that safe.

The creator's own modules are left to each attempt. If an import takes something that attempts must not share,
such as the time, a random value or an open file, the parent just ends, and they do their own importing.
"""

import ast
import contextlib
import ctypes
import gc
import importlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import jobs
import kernel
import process
import seccomp
from confinement import CHANNEL

EVERY_DESCRIPTOR = (0, 0xFFFFFFFF, 0)

# A library may read the environment as it is imported.
_SETS_ENVIRONMENT = re.compile(rb"\benvironb?\b(?!\.get\()|putenv|load_dotenv")

# Libraries put off much of their importing until their first use.
_REHEARSALS = {
    "pydantic": """
import datetime, pydantic
class Model(pydantic.BaseModel):
    at: list[datetime.datetime | None] = pydantic.Field([])
pydantic.TypeAdapter(Model).validate_json(Model().model_dump_json())
Model.model_json_schema()
""",
    "httpx": """
import httpx
httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, json={}))).get("https://a.b").json()
""",
}


def live(root: str, stage: jobs.Stage) -> NoReturn:
    jobs.enter_project(root)
    stage.show_prints()
    sources = stage.set_up_format_2()
    modules = list(_own_modules(Path(root)))
    for statement in _imports(modules):
        exec(statement, {})
    _import_resources(modules, Path(root, ".libraries"))
    if sources.were_used() or any(map(_is_open, range(CHANNEL + 1, process.OPEN_FILES))):
        os._exit(0)
    _rehearse()
    gc.collect()
    gc.freeze()

    while _fork():
        pass
    kernel.call("syscall", seccomp.CLOSE_RANGE, *EVERY_DESCRIPTOR)
    # The keeper answers this one with the new descriptors.
    kernel.call("syscall", seccomp.CLOSE_RANGE, *EVERY_DESCRIPTOR)
    try:
        ctypes.pythonapi.PyOS_AfterFork_Child()
        jobs.attempt(stage, stage.channel.receive())
    except BaseException as error:
        stage.channel.fail(error)


def _rehearse() -> None:
    for name, code in _REHEARSALS.items():
        if name in sys.modules:
            # Another version may lack what is rehearsed.
            with contextlib.suppress(Exception):
                exec(code, {"__name__": __name__})


def _own_modules(root: Path) -> Iterator[ast.Module]:
    for path in sorted([*root.glob("actions/*.py"), *root.glob("lib/**/*.py")]):
        source = path.read_bytes()
        if _SETS_ENVIRONMENT.search(source):
            os._exit(0)
        yield ast.parse(source)


def _import_resources(modules: list[ast.Module], libraries: Path) -> None:
    """A generated SDK such as Cloudflare's imports `resources.dns` at the first `client.dns`."""
    named = {node.attr for module in modules for node in ast.walk(module) if isinstance(node, ast.Attribute)}
    for path in sorted(libraries.glob("*/resources/*")):
        sdk = path.parent.parent.name
        if path.stem in named and f"{sdk}._base_client" in sys.modules:
            importlib.import_module(f"{sdk}.resources.{path.stem}")


def _imports(modules: list[ast.Module]) -> Iterator[str]:
    """The import statements at the top level of the creator's files, but for those of each other."""
    for module in modules:
        for node in module.body:
            if isinstance(node, ast.Import):
                yield from (f"import {each.name}" for each in node.names if not _is_own(each.name))
            elif isinstance(node, ast.ImportFrom) and not node.level and not _is_own(node.module or ""):
                yield ast.unparse(node)


def _is_own(module: str) -> bool:
    return module.partition(".")[0] in ("actions", "lib")


def _is_open(descriptor: int) -> bool:
    with contextlib.suppress(OSError):
        return bool(os.fstat(descriptor))
    return False


def _fork() -> int:
    """As `os.fork`, but the child is the keeper's. It returns when the keeper wants one."""
    ctypes.pythonapi.PyOS_BeforeFork()
    pid = kernel.call("syscall", seccomp.CLONE, seccomp.FORK_SIBLING, 0, 0, 0, 0, holding_gil=True)
    if pid:
        ctypes.pythonapi.PyOS_AfterFork_Parent()
    return pid
