"""The Action's end of the JSON lines that it exchanges with Team."""

import contextlib
import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

from shimpz._failure import creator_traceback, failure_frame

# The sandbox reads this exit status as "out of memory". It is ENOMEM's number.
EXIT_OUT_OF_MEMORY = 12

_READ_BYTES = 64 * 1024
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


class Channel:
    def __init__(self, descriptor: int, root: str, on_traceback: Callable[[str], object] | None = None) -> None:
        self.secrets: set[str] = set()
        self._descriptor = descriptor
        self._root = root
        self._on_traceback = on_traceback
        # An Action may use threads, and a reply belongs to the frame before it.
        self._turn = threading.RLock()

    def receive(self) -> Any:
        """Team sends a line only when it is asked for one, so a read never goes past the line's end."""
        line = bytearray()
        while not line.endswith(b"\n"):
            chunk = os.read(self._descriptor, _READ_BYTES)
            if not chunk:
                os._exit(0)
            line += chunk
        return json.loads(line)

    def send(self, frame: dict[str, Any]) -> None:
        # A lone surrogate leaves as its JSON escape, for Team to refuse.
        write_all(self._descriptor, (_encode(frame) + "\n").encode(errors="backslashreplace"))

    def exchange(self, frame: dict[str, Any]) -> Any:
        with self._turn:
            self.send(frame)
            return self.receive()

    def end(self, frame: dict[str, Any]) -> NoReturn:
        """Sends the terminal frame and leaves the process, so that no code of the Action runs after it."""
        with self._turn:
            with contextlib.suppress(Exception):
                sys.stdout.flush()
            self.send(frame)
            os._exit(0)

    def fail(self, error: BaseException) -> NoReturn:
        if isinstance(error, MemoryError):
            os._exit(EXIT_OUT_OF_MEMORY)
        if self._on_traceback:
            with contextlib.suppress(Exception):
                self._on_traceback(creator_traceback(error, self._root, self.secrets))
        self.end(failure_frame(error, self.secrets))
