"""The Action's end of the JSON lines that it exchanges with Team."""

import asyncio
import contextlib
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NoReturn

from shimpz._failure import creator_traceback, failure_frame

# The sandbox reads this exit status as "out of memory". It is ENOMEM's number.
EXIT_OUT_OF_MEMORY = 12

_READ_BYTES = 64 * 1024
_to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def encode(frame: dict[str, Any]) -> bytes:
    # A lone surrogate leaves as its JSON escape, for Team to refuse.
    return (_to_json(frame) + "\n").encode(errors="backslashreplace")


class Channel:
    def __init__(self, descriptor: int) -> None:
        self.secrets: set[str] = set()
        # When set, a failure comes with the frames of its traceback that are in this folder.
        self.traceback_root: str | None = None
        self._descriptor = descriptor
        self._unread = bytearray()
        # A reply belongs to the frame before it, whichever thread or task sent that.
        self._turn = threading.RLock()
        self._caller: ThreadPoolExecutor | None = None

    def receive(self) -> Any:
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            chunk = os.read(self._descriptor, _READ_BYTES)
            if not chunk:
                os._exit(0)
            self._unread += chunk
        line = self._unread[:end].decode()
        del self._unread[: end + 1]
        return json.loads(line)

    def send(self, frame: dict[str, Any]) -> None:
        self._write(encode(frame))

    async def exchange(self, frame: dict[str, Any]) -> Any:
        """Sends a frame and gives the reply. Under an event loop, other tasks and timers go on meanwhile."""
        loop = asyncio._get_running_loop()
        if loop is None:
            return self._exchange(frame)
        self._caller = self._caller or ThreadPoolExecutor(max_workers=1)
        return await loop.run_in_executor(self._caller, self._exchange, frame)

    def end(self, frame: dict[str, Any]) -> NoReturn:
        """Sends the terminal frame and leaves the process, so that no code of the Action runs after it."""
        line = encode(frame)
        with self._turn:
            with contextlib.suppress(Exception):
                sys.stdout.flush()
            self._write(line)
            # Team waits for the close, which would otherwise come only after the memory is torn down.
            os.close(self._descriptor)
            os._exit(0)

    def fail(self, error: BaseException) -> NoReturn:
        if isinstance(error, MemoryError):
            os._exit(EXIT_OUT_OF_MEMORY)
        frame = failure_frame(error, self.secrets)
        if self.traceback_root:
            frame["traceback"] = creator_traceback(error, self.traceback_root, self.secrets)
        self.end(frame)

    def _exchange(self, frame: dict[str, Any]) -> Any:
        with self._turn:
            self.send(frame)
            return self.receive()

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(self._descriptor, rest) :]
