"""The event loop of an attempt. Where another loop would wait for the system, this one waits for Team."""

import asyncio
import itertools
import math
import selectors
from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple

from shimpz._channel import Channel

_Args = TypeVarTuple("_Args")
_Result = TypeVar("_Result")


class _Task(asyncio.Task[Any]):
    """Hashed by its number, not its address, so that a set of tasks has the same order in every attempt."""

    _numbers = itertools.count()

    def __init__(self, *args: Any, **options: Any) -> None:
        self._number = next(self._numbers)
        super().__init__(*args, **options)

    def __hash__(self) -> int:
        return self._number


class _Selector(selectors.SelectSelector):
    def __init__(self, idle: Callable[[float | None], float | None]) -> None:
        super().__init__()
        self._idle = idle

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        return super().select(self._idle(timeout))

    def is_ready(self) -> bool:
        return bool(super().select(0))


class EventLoop(asyncio.SelectorEventLoop):
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        self._threads = 0
        self._beside_threads = 0.0
        self._descriptors = _Selector(self._idle)
        super().__init__(self._descriptors)
        self.set_task_factory(lambda loop, coroutine, **options: _Task(coroutine, loop=loop, **options))

    def time(self) -> float:
        return self._channel.elapsed / 1000 + self._beside_threads

    def reply_to(self, call: int) -> asyncio.Future[Any]:
        self._awaited[call] = self.create_future()
        return self._awaited[call]

    def run_in_executor(
        self, executor: Any, func: Callable[[*_Args], _Result], *args: *_Args
    ) -> asyncio.Future[_Result]:
        def done(_: object) -> None:
            self._threads -= 1

        future = super().run_in_executor(executor, func, *args)
        self._threads += 1
        future.add_done_callback(done)
        return future

    def _idle(self, timeout: float | None) -> float | None:
        """Has the next reply or timer delivered. Or gives how long to wait for the Action's threads."""
        if self._hand_out() or timeout == 0:
            return 0
        ms = None if timeout is None else math.ceil(timeout * 1000)
        if self._channel.block:
            self._channel.block(self._has_news, ms)
            self._hand_out()
            return 0
        if self._threads and timeout is not None and not self._awaited:
            step = min(timeout, 0.01)
            self._beside_threads += step
            return step
        if timeout is None and not self._awaited:
            return None
        self._channel.wait(ms, self._awaited)
        self._hand_out()
        return 0

    def _has_news(self) -> bool:
        return any(call in self._awaited for call in self._channel.replies) or self._descriptors.is_ready()

    def _hand_out(self) -> bool:
        arrived = [call for call in list(self._channel.replies) if call in self._awaited]
        for call in arrived:
            future, reply = self._awaited.pop(call), self._channel.replies.pop(call)
            if not future.cancelled():
                future.set_result(reply)
        return bool(arrived)
