"""One attempt in the test's own process, with the kit at Team's end of the channel."""

import asyncio
import contextlib
import copy
import json
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NoReturn

from shimpz._attempt import call_action, is_asynchronous
from shimpz._channel import Channel, encode
from shimpz._loop import EventLoop
from shimpz.testing._patches import offline
from shimpz.testing._script import Frame, call_of
from shimpz.testing._values import Call


class _Ended(BaseException):
    """Unwinds the Action where the sandbox would end its process."""


class ScriptedChannel(Channel):
    """The first ending stands, so an Action that catches `_Ended` can change nothing and call nobody.

    What `reply` or `on_sleep` raises is such an ending.
    """

    def __init__(
        self, reply: Callable[[Call], Frame], on_sleep: Callable[[float], None] = time.sleep
    ) -> None:
        super().__init__(-1)
        self.notes: list[str] = []
        self._reply = reply
        self._on_sleep = on_sleep
        self._begun = 0
        self._deliveries: deque[Frame] = deque()
        self._endings: list[Frame | BaseException] = []

    def attempt(self, run: Any, invocation: Frame) -> Frame:
        """Gives the terminal frame, or raises whatever the Action raises."""
        __tracebackhide__ = True
        call = call_action(self, run, copy.deepcopy(invocation))
        runner = asyncio.Runner(loop_factory=lambda: EventLoop(self))
        # Before sockets are refused, as a loop makes a pair of them.
        runner.get_loop()
        with offline(self, invocation["format"]), contextlib.suppress(_Ended), contextlib.closing(runner):
            try:
                if is_asynchronous(run, invocation["format"]):
                    runner.run(call)
                while True:
                    call.send(None)
            except BaseException as error:
                self._endings.append(error)
        if isinstance(self._endings[0], BaseException):
            raise self._endings[0]
        return self._endings[0]

    def send(self, frame: Frame) -> None:
        if self._endings:
            raise _Ended
        try:
            self._take(frame)
        except Exception as error:
            self.fail(error)

    def receive(self) -> Frame:
        return {"now": self.now, "elapsed": self.elapsed} | self._deliveries.popleft()

    def end(self, frame: Frame) -> NoReturn:
        self._endings.append(json.loads(encode(frame)) if frame["type"] == "result" else frame)
        raise _Ended

    def fail(self, error: BaseException) -> NoReturn:
        self._endings.append(error)
        raise _Ended

    def _take(self, frame: Frame) -> None:
        if frame["type"] == "fetch":
            self._deliveries.append({"call": self._begun, "reply": self._reply(call_of(frame))})
            self._begun += 1
        elif frame["type"] == "describe":
            self.notes.append(frame["text"])
        elif frame["type"] == "wait" and not self._deliveries:
            self._on_sleep(frame["ms"] / 1000)
            self._deliveries.append({"elapsed": self.elapsed + frame["ms"]})
