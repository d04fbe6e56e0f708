"""What a child can be asked to do, once it is locked."""

import base64
import contextlib
import importlib
import importlib.util
import io
import marshal
import os
import random
import socket
import struct
import sys
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import action_module
import repeatable
import surroundings
import threads
from confinement import CHANNEL
from shimpz._attempt import run_attempt
from shimpz._channel import Channel
from shimpz._clients import Routing
from shimpz._failure import redact

# PEP 552: a bytecode file that is used without a look at its source.
_UNCHECKED_HEADER = importlib.util.MAGIC_NUMBER + struct.pack("<I8x", 1)


def enter_project(root: str) -> None:
    # Last, so that no file of a project hides a standard module. No `.pth` file is read.
    sys.path += [root, f"{root}/.libraries"]


class Stage:
    """What an attempt needs around it. A parent builds what it can of it once, for all its children."""

    def __init__(self) -> None:
        self.channel = channel = Channel(CHANNEL)
        self.sources: repeatable.Sources | None = None

        class Output(io.TextIOWrapper):
            def write(self, text: str) -> int:
                super().write(redact(text, channel.secrets))
                return len(text)

        self.output = Output(
            io.FileIO(1, "w", closefd=False), encoding="utf-8", errors="backslashreplace", write_through=True
        )

    def show_prints(self) -> None:
        sys.stdout = sys.stderr = self.output

    def set_up_format_2(self) -> repeatable.Sources:
        """Comes before any library is imported, as those keep what they find."""
        if not self.sources:
            surroundings.install(self.output)
            threads.install(self.channel)
            Routing(self.channel)
            self.sources = repeatable.Sources(self.channel)
        return self.sources


def attempt(stage: Stage, job: dict[str, Any]) -> NoReturn:
    channel = stage.channel
    channel.traceback_root = job["root"] if job["traceback"] else None
    invocation = channel.receive()
    if invocation["format"] > 1:
        stage.set_up_format_2()
    if start := invocation.get("repeatable"):
        (stage.sources or repeatable.Sources(channel)).begin(start["seed"], start["now"])
    else:
        random.seed()
    run = action_module.load(job["root"], job["module"]).run
    run_attempt(channel, invocation, run, event_loop=job["event_loop"])


class _NoCalls(Channel):
    async def exchange(self, frame: dict[str, Any]) -> Any:
        return {"error": "refused", "reason": "No call can be made while a file is imported."}


def describe(stage: Stage, job: dict[str, Any]) -> NoReturn:
    def progress(file: str) -> None:
        stage.channel.send({"type": "progress", "file": file})

    describer = importlib.import_module("shimpz._describe")
    if job["format"] > 1:
        surroundings.install(stage.output)
        Routing(_NoCalls(-1))
    report = describer.describe(job["root"], progress, job["format"])
    stage.channel.end({"type": "report", "report": report})


def compile_sources(stage: Stage, job: dict[str, Any]) -> NoReturn:
    """Reports the bytecode of each source. One that does not compile is left for its import to explain."""
    bytecode = {}
    warnings.simplefilter("ignore")
    for path in job["sources"]:
        with contextlib.suppress(SyntaxError, ValueError, RecursionError), open(path, "rb") as source:
            code = compile(source.read(), f"{job['root']}/{path}", "exec", dont_inherit=True)
            bytecode[path] = base64.b64encode(_UNCHECKED_HEADER + marshal.dumps(code)).decode()
    stage.channel.end({"type": "report", "report": bytecode})


def self_test(stage: Stage, job: dict[str, Any]) -> NoReturn:
    """Reports which of these were not denied."""
    tries: dict[str, Callable[[], object]] = {
        "read a file outside its project": lambda: open(job["canary"]).close(),
        "write a file": lambda: open(job["canary"], "a").close(),
        "open a socket": lambda: socket.socket(socket.AF_UNIX).close(),
        "signal a process": lambda: os.kill(os.getppid(), 0),
        "start a process": lambda: os.fork() or os._exit(0),
    }
    allowed = []
    for name, try_it in tries.items():
        with contextlib.suppress(PermissionError):
            try_it()
            allowed.append(name)
    stage.channel.end({"type": "report", "report": allowed})


JOBS: dict[str, Callable[[Stage, dict[str, Any]], NoReturn]] = {
    "attempt": attempt,
    "describe": describe,
    "compile": compile_sources,
    "self_test": self_test,
}
