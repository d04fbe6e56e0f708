"""The life of one child: connect, wait for a job, lock itself, do the job, exit."""

import _socket
import contextlib
import importlib
import io
import os
import resource
import signal
import sys
from typing import Any, NoReturn, TypedDict

import jobs
import kernel
from confinement import CHANNEL, Confinement
from shimpz._channel import EXIT_OUT_OF_MEMORY, Channel

_OPEN_FILES = 64
# The kernel counts all threads of the user against this, and does not apply it to root.
_THREADS = 4096


class Settings(TypedDict):
    folder: str
    socket: str
    libraries: list[str]
    confined: bool
    memory_bytes: int


def live(name: bytes, server: int, settings: Settings, jail: Confinement | None) -> NoReturn:
    """Never returns into the fork server's loop, whatever happens."""
    try:
        _detach(server)
        _connect(settings["socket"], name, CHANNEL)
        channel = Channel(CHANNEL)
        job = channel.receive()
        if job.get("prints"):
            _connect(settings["socket"], name + b" prints", 1, 2)
            sys.stdout = sys.stderr = io.TextIOWrapper(
                io.FileIO(1, "w"), encoding="utf-8", errors="backslashreplace", write_through=True
            )
        _limit(settings["memory_bytes"], job["cpu_seconds"])
        os.chdir(job["root"])
        if jail:
            jail.enter(job["root"])
        _work(channel, job)
    except MemoryError:
        os._exit(EXIT_OUT_OF_MEMORY)
    finally:
        os._exit(1)


def rehearse() -> None:
    """Fills the import system's caches in the fork server, so that no child has to."""
    with contextlib.suppress(ImportError):
        importlib.import_module("actions")


def _detach(server: int) -> None:
    # Opened anew, because the flags of an inherited description would be shared between attempts.
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    os.close(nothing)
    if sys.platform == "linux":
        kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != server:
        os._exit(1)


def _connect(path: str, greeting: bytes, *descriptors: int) -> None:
    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(path)
    connection.sendall(greeting + b"\n")
    for descriptor in descriptors:
        os.dup2(connection.fileno(), descriptor)
    connection.close()


def _limit(memory_bytes: int, cpu_seconds: int) -> None:
    # SIGXCPU first, which tells the cause, and SIGKILL a second later.
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1))
    limits = {
        resource.RLIMIT_NOFILE: _OPEN_FILES,
        resource.RLIMIT_NPROC: _THREADS,
        resource.RLIMIT_CORE: 0,
    }
    # macOS refuses a limit on the address space.
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = memory_bytes
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))


def _work(channel: Channel, job: dict[str, Any]) -> NoReturn:
    # Last, so that no file of a project hides a standard module.
    sys.path += [job["root"], job["root"] + "/.libraries"]
    try:
        jobs.JOBS[job["job"]](channel, job)
    except BaseException as error:
        channel.fail(error)
