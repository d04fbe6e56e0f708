"""Oversees one package's warm parent, and runs none of the package's code.

The parent has run that code, so it is hostile, and so is each child from its first instruction. The kernel
holds their every `clone` and `close_range` for the keeper, which gives these guarantees:

- Only the parent forks, once for each attempt. The child is the keeper's, so the parent never learns its end.
- A child gets its channel only after it has closed every descriptor, while it had one thread. So it shares
  nothing with the parent or with another attempt: shared memory is denied to all.

The keeper's own channel has the fork server's protocol, but `fork ID SECONDS` also gives the processor time.
"""

import contextlib
import errno
import os
import resource
import select
import signal
import socket
from collections import deque
from typing import Any, NoReturn

import kernel
import notifications
import process
import seccomp
import warm_parent
from confinement import CHANNEL, Confinement
from jobs import Stage
from notifications import Call

_PIDFD_OPEN = 434
_NOT_STARTED = 1
# For a child to show itself.
_FORK_TIMEOUT_MS = 5000


def keep(job: dict[str, Any], settings: process.Settings, jail: Confinement, stage: Stage) -> NoReturn:
    # Nothing can leave the group, so a signal to it reaches even a child that has never shown itself.
    os.setpgid(0, 0)
    os.write(CHANNEL, b"ready\n")
    ours, theirs = socket.socketpair()
    keeper = os.getpid()
    if (parent := os.fork()) == 0:
        process.die_with(keeper)
        ours.close()
        process.limit(settings["memory_bytes"], job["cpu_seconds"])
        os.chdir(job["root"])
        jail.enter_overseen(job["root"], theirs)
        warm_parent.live(job["root"], stage)
    try:
        theirs.close()
        signal.signal(signal.SIGTERM, lambda *_: os.killpg(0, signal.SIGKILL))
        kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGTERM)
        [listener] = socket.recv_fds(ours, 1, 1)[1]
        _Keeper(parent, listener, settings["socket"]).serve()
    finally:
        os.killpg(0, signal.SIGKILL)
        os._exit(1)


class _Keeper:
    def __init__(self, parent: int, listener: int, switchboard: str) -> None:
        self._parent = parent
        self._listener = listener
        self._switchboard = switchboard
        self._attempts: dict[bytes, int] = {}
        # Names with their processor time. The first is being forked, if any is.
        self._wanted: deque[tuple[bytes, int]] = deque()
        self._next_fork: Call | None = None
        self._forking = False
        # The child of that fork, once it has closed its descriptors.
        self._emptied: int | None = None
        self._retired = False

    def serve(self) -> None:
        parent_gone = kernel.call("syscall", _PIDFD_OPEN, self._parent, 0)
        sources = select.poll()
        for source in (CHANNEL, self._listener, parent_gone):
            sources.register(source, select.POLLIN)
        unread = b""
        while True:
            ready = sources.poll(_FORK_TIMEOUT_MS if self._forking and not self._retired else None)
            if not ready:
                self._retire()
            for source, events in ready:
                if source == CHANNEL:
                    if not (chunk := os.read(CHANNEL, 4096)):
                        return self._reap_all()
                    *lines, unread = (unread + chunk).split(b"\n")
                    for line in lines:
                        self._obey(*line.split())
                elif source == self._listener and events & select.POLLIN:
                    # Its caller may have been killed meanwhile.
                    with contextlib.suppress(FileNotFoundError):
                        self._judge(notifications.receive(self._listener))
                else:
                    sources.unregister(source)
                    self._retire()
            self._go_on()

    def _obey(self, command: bytes, name: bytes, seconds: bytes = b"") -> None:
        if command == b"fork":
            self._wanted.append((name, int(seconds)))
        elif name in self._attempts:
            os.write(CHANNEL, b"%b %d\n" % (name, process.end(self._attempts.pop(name))))
        elif name in dict(self._wanted):
            self._retire()

    def _go_on(self) -> None:
        while self._retired and self._wanted:
            os.write(CHANNEL, b"%b %d\n" % (self._wanted.popleft()[0], _NOT_STARTED))
        if self._wanted and self._next_fork and not self._forking:
            fork, self._next_fork, self._forking = self._next_fork, None, True
            with contextlib.suppress(FileNotFoundError):
                fork.allow()

    def _judge(self, call: Call) -> None:
        is_clone = call.number != seccomp.CLOSE_RANGE
        is_fork = is_clone and not call.arguments[0] & seccomp.CLONE_THREAD
        # Only an attempt can have a thread that is no child of ours.
        if call.thread in self._attempts.values() or not _is_child(call.thread):
            return call.allow() if is_clone and not is_fork else call.skip(errno.EPERM)
        if call.thread == self._parent:
            if is_fork:
                self._next_fork = call
                return None
        elif self._forking and not self._retired and not is_clone:
            if self._emptied is None and call.arguments == warm_parent.EVERY_DESCRIPTOR:
                call.allow()
                self._emptied = call.thread
                return None
            if self._emptied == call.thread:
                return self._admit(call)
        os.kill(call.thread, signal.SIGKILL)
        return self._retire()

    def _admit(self, call: Call) -> None:
        name, seconds = self._wanted.popleft()
        self._attempts[name], self._forking, self._emptied = call.thread, False, None
        most = resource.prlimit(call.thread, resource.RLIMIT_CPU)[1]
        resource.prlimit(call.thread, resource.RLIMIT_CPU, (min(seconds, most), min(seconds + 1, most)))
        with (
            open(os.devnull, "rb", buffering=0) as nothing,
            contextlib.closing(process.connect(self._switchboard, call.thread, name + b" prints")) as prints,
            contextlib.closing(process.connect(self._switchboard, call.thread, name)) as channel,
            contextlib.suppress(ProcessLookupError),
        ):
            for number, each in enumerate(
                (nothing.fileno(), prints.fileno(), prints.fileno(), channel.fileno())
            ):
                call.give(each, number)
        call.skip()

    def _retire(self) -> None:
        """The attempts under way go on."""
        self._retired = True
        os.kill(self._parent, signal.SIGKILL)

    def _reap_all(self) -> None:
        for pid in (self._parent, *self._attempts.values()):
            process.end(pid)


def _is_child(pid: int) -> bool:
    try:
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True
