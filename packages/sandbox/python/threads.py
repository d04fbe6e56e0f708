"""Has an attempt's threads take turns: one runs until it blocks, and then the next that can.

Team is asked for a delivery only once all are blocked, so calls from a thread pool go out together. They also
go in the same order in every attempt, which a plan needs. This is no guard.
"""

import _thread
import asyncio
import concurrent.futures
import functools
import itertools
import math
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from patching import replace
from shimpz._channel import Channel
from shimpz._loop import EventLoop

# A thread that spins, or blocks in native code, goes on by itself after this, and the turn passes.
_LONGEST_TURN_SECONDS = 1.0
# The usual 8 MiB would count against the memory cap.
_STACK_BYTES = 2**20

_real_clock = time.monotonic


@dataclass(eq=False)
class _Waiter:
    is_ready: Callable[[], bool]
    due: int | None
    thread: int | None
    was_ready: bool = False
    gate: _thread.LockType = field(default_factory=_thread.allocate_lock)

    def __post_init__(self) -> None:
        self.gate.acquire()


class _Scheduler:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._state = _thread.RLock()
        self._waiters: list[_Waiter] = []
        self._running: _Waiter | None = _Waiter(bool, None, _thread.get_ident())
        self._since = 0.0
        # The threads that outlasted their turn, and have not blocked since.
        self._strays: set[int | None] = set()

    def block(self, is_ready: Callable[[], bool], ms: int | None) -> bool:
        """Whether `is_ready` came true within `ms`. It is called from any thread, until it first does."""
        waiter = _Waiter(is_ready, None if ms is None else self._channel.elapsed + ms, _thread.get_ident())
        with self._state:
            self._waiters.append(waiter)
            self.leave()
        self.await_turn(waiter)
        return waiter.was_ready

    def enrol(self) -> _Waiter:
        """For a thread that is about to start, so that its place does not depend on the system."""
        waiter = _Waiter(lambda: True, None, None)
        with self._state:
            self._waiters.append(waiter)
        return waiter

    def withdraw(self, waiter: _Waiter) -> None:
        with self._state:
            if waiter in self._waiters:
                self._waiters.remove(waiter)

    def await_turn(self, waiter: _Waiter) -> None:
        waiter.thread = _thread.get_ident()
        while not waiter.gate.acquire(timeout=_LONGEST_TURN_SECONDS / 4):
            with self._state:
                if not self._running:
                    self._pass_turn()
                elif _real_clock() - self._since > _LONGEST_TURN_SECONDS:
                    self._strays.add(self._running.thread)
                    self._pass_turn()

    def leave(self) -> None:
        with self._state:
            self._strays.discard(_thread.get_ident())
            if not self._running or self._running.thread == _thread.get_ident():
                self._pass_turn()

    def _pass_turn(self) -> None:
        channel, self._running = self._channel, None
        while not (waiter := next(filter(self._may_run, self._waiters), None)):
            due = min((each.due for each in self._waiters if each.due is not None), default=None)
            ms = None if due is None else due - channel.elapsed
            if not channel.unanswered and (ms is None or self._is_early(ms)):
                return
            channel.take_delivery(ms)
        self._waiters.remove(waiter)
        self._running, self._since = waiter, _real_clock()
        waiter.gate.release()

    def _is_early(self, ms: int) -> bool:
        """A wait for Team's timer would keep a stray off the channel, so strays first get as long."""
        return bool(self._strays) and _real_clock() - self._since < ms / 1000

    def _may_run(self, waiter: _Waiter) -> bool:
        waiter.was_ready = waiter.is_ready()
        return waiter.was_ready or (waiter.due is not None and waiter.due <= self._channel.elapsed)


def install(channel: Channel) -> None:
    scheduler = _Scheduler(channel)
    channel.block = scheduler.block
    threading.stack_size(_STACK_BYTES)
    _replace_locks(scheduler)
    _replace_threads(scheduler)
    _number_futures()
    replace(threading, _time=lambda: channel.elapsed / 1000)
    replace(queue, time=lambda: channel.elapsed / 1000)
    # For `asyncio.run`, in a plain Action or in a thread.
    policy = vars(asyncio.unix_events)["_UnixDefaultEventLoopPolicy"]
    replace(policy, _loop_factory=staticmethod(lambda: EventLoop(channel)))


def _milliseconds(seconds: float | None) -> int | None:
    return None if seconds is None else math.ceil(max(seconds, 0) * 1000)


def _replace_locks(scheduler: _Scheduler) -> None:
    """Conditions, events, semaphores, queues and futures are all built on these."""

    class Lock:
        def __init__(self) -> None:
            real: Any = _thread.allocate_lock()
            self._try = functools.partial(real.acquire, False)
            self.release, self.locked, self._at_fork_reinit = real.release, real.locked, real._at_fork_reinit

        def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
            ms = _milliseconds(None if timeout == -1 else timeout)
            return self._try() or (bool(blocking) and scheduler.block(self._try, ms))

        def __enter__(self) -> bool:
            return self.acquire()

        def __exit__(self, *_: object) -> None:
            self.release()

    replace(threading, Lock=Lock, _allocate_lock=Lock, _CRLock=None)
    replace(functools, RLock=threading.RLock)
    replace(queue, SimpleQueue=vars(queue)["_PySimpleQueue"])


def _replace_threads(scheduler: _Scheduler) -> None:
    real = dict(vars(threading.Thread))

    def start(thread: Any) -> None:
        if hasattr(thread, "_first_turn"):
            raise RuntimeError("threads can only be started once")
        thread._first_turn, thread._has_run = scheduler.enrol(), False
        try:
            real["start"](thread)
        except BaseException:
            scheduler.withdraw(thread._first_turn)
            raise

    def bootstrap(thread: Any) -> None:
        scheduler.await_turn(thread._first_turn)
        try:
            real["_bootstrap"](thread)
        finally:
            thread._has_run = True
            scheduler.leave()

    def join(thread: Any, timeout: float | None = None) -> None:
        is_other = hasattr(thread, "_has_run") and thread is not threading.current_thread()
        if not is_other or scheduler.block(lambda: thread._has_run, _milliseconds(timeout)):
            real["join"](thread, None if is_other else timeout)

    def is_alive(thread: Any) -> bool:
        return not getattr(thread, "_has_run", False) and real["is_alive"](thread)

    replace(threading.Thread, start=start, _bootstrap=bootstrap, join=join, is_alive=is_alive)


def _number_futures() -> None:
    """`wait` and `as_completed` go by the order of a set, which is otherwise that of addresses."""
    numbers, set_up = itertools.count(), concurrent.futures.Future.__init__

    def numbered(future: Any) -> None:
        future._number = next(numbers)
        set_up(future)

    replace(concurrent.futures.Future, __init__=numbered, __hash__=lambda future: future._number)
