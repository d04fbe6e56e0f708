"""Makes a run repeatable: Team delivers the clock, and every random source comes from one seed.

This is no guard. An Action that gets round it makes other writes when it is applied, and those are held.
"""

import asyncio
import ctypes
import datetime
import gc
import hashlib
import itertools
import math
import os
import random
import sys
import threading
import time
import uuid
from collections.abc import Callable
from typing import Any

from shimpz._channel import Channel

_WALL_CLOCKS = ("gmtime", "localtime", "ctime")
_TIMERS = ("monotonic", "perf_counter")


def install(channel: Channel, seed: str) -> None:
    _deliver_time(channel)
    _derive_randomness(seed)
    _order_tasks()


def _deliver_time(channel: Channel) -> None:
    def now() -> float:
        return channel.now / 1000

    def at_now(real: Callable[[float], object]) -> Callable[..., object]:
        return lambda seconds=None: real(now() if seconds is None else seconds)

    def sleep(seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        if threading.current_thread() is threading.main_thread():
            return channel.sleep(math.ceil(seconds * 1000))
        # Holding the channel would stop every other thread's calls.
        woken = channel.now + math.ceil(seconds * 1000)
        real_sleep(seconds)
        channel.now = max(channel.now, woken)

    real_sleep, strftime, asctime, monotonic = time.sleep, time.strftime, time.asctime, time.monotonic
    # An event loop that the Action starts itself waits in real time.
    _set(asyncio.BaseEventLoop, time=lambda _: monotonic())
    _set(time, time=now, time_ns=lambda: channel.now * 1_000_000, sleep=sleep)
    _set(time, **{name: at_now(getattr(time, name)) for name in _WALL_CLOCKS})
    _set(time, **dict.fromkeys(_TIMERS, lambda: channel.elapsed / 1000))
    _set(time, **{f"{name}_ns": lambda: channel.elapsed * 1_000_000 for name in _TIMERS})
    _set(
        time,
        strftime=lambda form, at=None: strftime(form, at or time.localtime()),
        asctime=lambda at=None: asctime(at or time.localtime()),
        clock_gettime=lambda clock: now() if clock == time.CLOCK_REALTIME else channel.elapsed / 1000,
        clock_gettime_ns=lambda clock: round(time.clock_gettime(clock) * 1000) * 1_000_000,
    )
    # Local time is UTC.
    today = classmethod(lambda cls: cls.fromtimestamp(now()))
    _set_builtin(datetime.date, today=today)
    _set_builtin(
        datetime.datetime, utcnow=today, now=classmethod(lambda cls, tz=None: cls.fromtimestamp(now(), tz))
    )


def _derive_randomness(seed: str) -> None:
    draws = itertools.count()

    def urandom(size: int, flags: int = 0) -> bytes:
        return hashlib.shake_256(f"{seed} {next(draws)}".encode()).digest(size)

    def seed_from(self: random.Random, a: Any = None, version: int = 2) -> None:
        real_seed(self, urandom(32) if a is None else a, version)

    real_seed = random.Random.seed
    _set(os, urandom=urandom, getrandom=urandom, getpid=lambda: 1)
    _set(random.Random, seed=seed_from)
    _set(random, _urandom=urandom, seed=vars(random)["_inst"].seed)
    _set(uuid, _generate_time_safe=None, _node=int.from_bytes(urandom(6)) | 1 << 40)
    if "ssl" in sys.modules:
        _set(sys.modules["ssl"], RAND_bytes=urandom)
    random.seed()


def _order_tasks() -> None:
    """`as_completed` starts its coroutines in the order of a set, which is that of their addresses."""
    as_completed = asyncio.as_completed

    def in_order(awaitables: Any, **options: Any) -> Any:
        return as_completed([asyncio.ensure_future(each) for each in dict.fromkeys(awaitables)], **options)

    _set(asyncio, as_completed=in_order)


def _set(target: object, **members: object) -> None:
    for name, value in members.items():
        setattr(target, name, value)


def _set_builtin(kind: type, **members: object) -> None:
    """Changes the type itself. A subclass in its place would fail other modules' `isinstance` checks."""
    gc.get_referents(vars(kind))[0].update(members)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
