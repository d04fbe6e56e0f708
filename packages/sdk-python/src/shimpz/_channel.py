"""The Action's end of the JSON lines that it exchanges with Team."""

import asyncio
import contextlib
import json
import os
import sys
import threading
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from shimpz._failure import creator_traceback, failure_frame
from shimpz._file import File

# The sandbox reads this exit status as "out of memory". It is ENOMEM's number.
EXIT_OUT_OF_MEMORY = 12

_READ_BYTES = 64 * 1024


def _file_id(value: object) -> str:
    if isinstance(value, File):
        return value.id
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")


_to_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_file_id
).encode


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
        # What the two clocks read at the latest delivery, in milliseconds.
        self.now = 0
        self.elapsed = 0
        # By the call's number, until whoever made it takes it.
        self.replies: dict[int, Any] = {}
        self._calls = 0
        self.unanswered = 0
        # Set where threads take turns. It lets the others run until a test comes true, or for so many ms.
        self.block: Callable[[Callable[[], bool], int | None], bool] | None = None
        # No thread may send while another waits.
        self._turn = threading.RLock()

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
        with self._turn:
            self._write(encode(frame))

    async def exchange(self, frame: dict[str, Any]) -> Any:
        """Begins a call and gives its reply. Under the attempt's event loop, other tasks go on meanwhile."""
        with self._turn:
            self.send(frame)
            call, self._calls = self._calls, self._calls + 1
            self.unanswered += 1
        if reply_to := getattr(asyncio._get_running_loop(), "reply_to", None):
            return await reply_to(call)
        while call not in self.replies:
            self.wait(None, [call])
        return self.replies.pop(call)

    def wait(self, ms: int | None, calls: Iterable[int] = ()) -> None:
        """Takes Team's next delivery, unless another thread has meanwhile taken a reply to one of `calls`."""

        def is_answered() -> bool:
            return bool(self.replies) and any(call in self.replies for call in calls)

        if self.block:
            self.block(is_answered, ms)
            return
        with self._turn:
            if not is_answered():
                self.take_delivery(ms)

    def take_delivery(self, ms: int | None) -> None:
        with self._turn:
            self.send({"type": "wait"} if ms is None else {"type": "wait", "ms": ms})
            delivery = self.receive()
            self.now, self.elapsed = delivery["now"], delivery["elapsed"]
            if "reply" in delivery:
                self.replies[delivery["call"]] = delivery["reply"]
                self.unanswered -= 1

    def sleep(self, ms: int) -> None:
        due = self.elapsed + ms
        while self.elapsed < due:
            self.wait(due - self.elapsed)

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

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(self._descriptor, rest) :]
