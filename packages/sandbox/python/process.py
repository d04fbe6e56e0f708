"""What the fork server and a keeper both do for their children."""

import _socket
import os
import resource
import signal
import sys
from typing import TypedDict

import kernel

OPEN_FILES = 64
# The kernel counts all threads of the user against this, and does not apply it to root.
_THREADS = 4096


class Settings(TypedDict):
    folder: str
    socket: str
    libraries: list[str]
    confined: bool
    # Whether the server is only for attempts of format 2.
    format_2: bool
    memory_bytes: int


def connect(path: str, pid: int, greeting: bytes) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(path)
    connection.sendall(b"%d %b\n" % (pid, greeting))
    return connection


def die_with(parent: int) -> None:
    if sys.platform == "linux":
        kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)


def limit(memory_bytes: int, cpu_seconds: int) -> None:
    # SIGXCPU first, which tells the cause, and SIGKILL a second later.
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1))
    limits = {
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_NPROC: _THREADS,
        resource.RLIMIT_CORE: 0,
    }
    # macOS refuses a limit on the address space.
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = memory_bytes
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))


def end(pid: int) -> int:
    """Kills and reaps a child, and gives its exit status."""
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
