"""What libraries find around them in format 2: a bare machine, the same on every server.

This is no guard. It only turns the kernel's refusals into what a library can handle or a creator can read.
"""

import errno
import logging
import os
import platform
import socket
import stat
import subprocess
from typing import Any, NoReturn, TextIO

from patching import replace

_HOST_NAME = "sandbox"
# A thread pool's default size is 4 more, which is as many calls as go at once.
_PROCESSORS = 4


def install(output: TextIO) -> None:
    os.environ["HOME"] = "/nonexistent"
    # One thread each, as more would reserve most of the memory cap.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    system, _, *rest = os.uname()
    name = os.uname_result((system, _HOST_NAME, *rest))
    replace(os, uname=lambda: name, cpu_count=lambda: _PROCESSORS, process_cpu_count=lambda: _PROCESSORS)
    replace(platform, _uname_cache=None)
    replace(socket, gethostname=lambda: _HOST_NAME, getfqdn=lambda name="": name or _HOST_NAME)
    _hide_unreadable_files()
    _explain_refusals()
    _show_log_lines(output)


def _hide_unreadable_files() -> None:
    """Libraries ask whether a file such as /etc/mime.types exists, and then count on reading it."""
    real_stat = os.stat

    def readable_stat(path: Any, **options: Any) -> os.stat_result:
        found = real_stat(path, **options)
        if stat.S_ISREG(found.st_mode) and not isinstance(path, int):
            try:
                os.close(os.open(path, os.O_RDONLY, dir_fd=options.get("dir_fd")))
            except PermissionError:
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path) from None
        return found

    replace(os, stat=readable_stat)


def _explain_refusals() -> None:
    real_socket = socket.socket.__init__

    def no_socket(*_: object, **__: object) -> NoReturn:
        raise PermissionError(
            errno.EPERM,
            "an Action cannot open a socket; call HTTPS with ctx.fetch, httpx, requests or urllib",
        )

    def no_process(*_: object, **__: object) -> NoReturn:
        raise PermissionError(errno.EPERM, "an Action cannot start a child process")

    def wrap_socket(self: Any, family: int = -1, type: int = -1, proto: int = -1, fileno: Any = None) -> None:
        if fileno is None:
            no_socket()
        real_socket(self, family, type, proto, fileno)

    replace(socket.socket, __init__=wrap_socket)
    replace(socket, getaddrinfo=no_socket, gethostbyname=no_socket)
    replace(subprocess.Popen, _get_handles=no_process)
    replace(os, system=no_process, fork=no_process)


def _show_log_lines(output: TextIO) -> None:
    """Until the Action sets logging up itself: its own lines from INFO up, and its libraries' warnings."""

    def is_shown(record: logging.LogRecord) -> bool:
        own = (f"{os.getcwd()}/actions/", f"{os.getcwd()}/lib/")
        return record.levelno > logging.INFO or record.pathname.startswith(own)

    handler = logging.StreamHandler(output)
    handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
    handler.addFilter(is_shown)
    logging.lastResort = handler
    logging.root.setLevel(logging.INFO)
