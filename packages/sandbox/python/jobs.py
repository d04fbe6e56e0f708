"""What a child can be asked to do, once it is locked."""

import base64
import contextlib
import importlib
import importlib.util
import marshal
import os
import socket
import struct
from collections.abc import Callable
from typing import Any, NoReturn

import repeatable
from shimpz._attempt import run_attempt
from shimpz._channel import Channel

# PEP 552: a bytecode file that is used without a look at its source.
_UNCHECKED_HEADER = importlib.util.MAGIC_NUMBER + struct.pack("<I8x", 1)


def attempt(channel: Channel, job: dict[str, Any]) -> NoReturn:
    channel.traceback_root = job["root"] if job["traceback"] else None
    invocation = channel.receive()
    if start := invocation.get("repeatable"):
        channel.now = start["now"]
        repeatable.install(channel, start["seed"])
    run_attempt(channel, invocation, job["module"], event_loop=job["event_loop"])


def describe(channel: Channel, job: dict[str, Any]) -> NoReturn:
    def progress(file: str) -> None:
        channel.send({"type": "progress", "file": file})

    report = importlib.import_module("shimpz._describe").describe(job["root"], progress, job["format"])
    channel.end({"type": "report", "report": report})


def compile_sources(channel: Channel, job: dict[str, Any]) -> NoReturn:
    """Reports the bytecode of each source. One that does not compile is left for its import to explain."""
    bytecode = {}
    for path in job["sources"]:
        with contextlib.suppress(SyntaxError, ValueError), open(path, "rb") as source:
            code = compile(source.read(), f"{job['root']}/{path}", "exec", dont_inherit=True)
            bytecode[path] = base64.b64encode(_UNCHECKED_HEADER + marshal.dumps(code)).decode()
    channel.end({"type": "report", "report": bytecode})


def self_test(channel: Channel, job: dict[str, Any]) -> NoReturn:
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
    channel.end({"type": "report", "report": allowed})


JOBS: dict[str, Callable[[Channel, dict[str, Any]], NoReturn]] = {
    "attempt": attempt,
    "describe": describe,
    "compile": compile_sources,
    "self_test": self_test,
}
