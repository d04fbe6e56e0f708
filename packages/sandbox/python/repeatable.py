"""Makes a run repeatable: Team delivers the clock, and every random source comes from one seed.

This is no guard. An Action that gets round it makes other writes when it is applied, and those are held.
"""

import asyncio
import datetime
import hashlib
import math
import os
import random
import sys
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

from patching import replace, replace_builtin
from shimpz._channel import Channel

_WALL_CLOCKS = ("gmtime", "localtime", "ctime")
_TIMERS = ("monotonic", "perf_counter")
# Attempts may share what these take as they are imported.
_HARMLESS = {
    "dateutil.parser._parser",  # The year, to place two-digit years in a century.
    "openai.lib.bedrock",  # A key for comparing values within the process.
}


class Sources:
    """Takes over time and chance at once. Until `begin` they are the system's, and their use is noted."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._seed: str | None = None
        self._draws: Counter[str] = Counter()
        self._used = False
        # Those made before `begin`, each with its stream and its first state.
        self._generators: list[tuple[random.Random, str, object]] = []
        self._system_time, self._system_bytes, self._reseed = time.time, os.urandom, random.Random.seed
        _deliver_time(channel, self._now)
        _derive_randomness(self._bytes, self._seed_generator)
        _order_tasks()

    def were_used(self) -> bool:
        return self._used or any(each.getstate() != state for each, _, state in self._generators)

    def begin(self, seed: str, now: int) -> None:
        self._seed, self._channel.now = seed, now
        for generator, stream, _ in self._generators:
            self._reseed(generator, self._bytes(32, stream))
        replace(uuid, _generate_time_safe=None, _node=int.from_bytes(self._bytes(6)) | 1 << 40)

    def _now(self) -> float:
        if self._seed is None:
            self._used |= _importing() not in _HARMLESS
            return self._system_time()
        return self._channel.now / 1000

    def _bytes(self, size: int, stream: str | None = None) -> bytes:
        """Each module's import has a stream of its own, so a warm parent makes no difference."""
        stream = stream or _importing()
        if self._seed is None:
            self._used |= stream not in _HARMLESS
            return self._system_bytes(size)
        self._draws[stream] += 1
        return hashlib.shake_256(f"{self._seed} {stream} {self._draws[stream]}".encode()).digest(size)

    def _seed_generator(self, generator: random.Random, value: Any, version: int) -> None:
        if value is None and self._seed is None:
            self._reseed(generator)
            self._generators.append((generator, _importing(), generator.getstate()))
        else:
            self._reseed(generator, self._bytes(32) if value is None else value, version)


def _importing() -> str:
    """The innermost module whose top level is running."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")) if frame else "__main__"


def _deliver_time(channel: Channel, now: Callable[[], float]) -> None:
    def at_now(real: Callable[[float], object]) -> Callable[..., object]:
        return lambda seconds=None: real(now() if seconds is None else seconds)

    def sleep(seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        if channel.block or threading.current_thread() is threading.main_thread():
            return channel.sleep(math.ceil(seconds * 1000))
        # Holding the channel would stop every other thread's calls.
        woken = channel.now + math.ceil(seconds * 1000)
        real_sleep(seconds)
        channel.now = max(channel.now, woken)

    real_sleep, strftime, asctime, monotonic = time.sleep, time.strftime, time.asctime, time.monotonic
    # An event loop that the Action starts itself waits in real time.
    replace(asyncio.BaseEventLoop, time=lambda _: monotonic())
    replace(time, time=now, time_ns=lambda: round(now() * 1000) * 1_000_000, sleep=sleep)
    replace(time, **{name: at_now(getattr(time, name)) for name in _WALL_CLOCKS})
    replace(time, **dict.fromkeys(_TIMERS, lambda: channel.elapsed / 1000))
    replace(time, **{f"{name}_ns": lambda: channel.elapsed * 1_000_000 for name in _TIMERS})
    replace(
        time,
        strftime=lambda form, at=None: strftime(form, at or time.localtime()),
        asctime=lambda at=None: asctime(at or time.localtime()),
        clock_gettime=lambda clock: now() if clock == time.CLOCK_REALTIME else channel.elapsed / 1000,
        clock_gettime_ns=lambda clock: round(time.clock_gettime(clock) * 1000) * 1_000_000,
    )
    # Local time is UTC.
    today = classmethod(lambda cls: cls.fromtimestamp(now()))
    replace_builtin(datetime.date, today=today)
    replace_builtin(
        datetime.datetime, utcnow=today, now=classmethod(lambda cls, tz=None: cls.fromtimestamp(now(), tz))
    )


def _derive_randomness(draw: Callable[[int], bytes], seed: Callable[[random.Random, Any, int], None]) -> None:
    def urandom(size: int, flags: int = 0) -> bytes:
        return draw(size)

    def seed_from(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, a, version)

    replace(os, urandom=urandom, getrandom=urandom, getpid=lambda: 1)
    replace(random.Random, seed=seed_from)
    replace(random, _urandom=urandom, seed=vars(random)["_inst"].seed)
    if "ssl" in sys.modules:
        replace(sys.modules["ssl"], RAND_bytes=urandom)
    random.seed()


def _order_tasks() -> None:
    """`as_completed` starts its coroutines in the order of a set, which is that of their addresses."""
    as_completed = asyncio.as_completed

    def in_order(awaitables: Any, **options: Any) -> Any:
        return as_completed([asyncio.ensure_future(each) for each in dict.fromkeys(awaitables)], **options)

    replace(asyncio, as_completed=in_order)
