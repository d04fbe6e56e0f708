"""Lets one process decide on another's system calls. See seccomp_unotify(2)."""

import fcntl
import struct
from dataclasses import dataclass

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_NOTIFICATION = struct.Struct("=QI4xi12x3Q24x")
_CONTINUE = _AT_THIS_NUMBER = 1


@dataclass(frozen=True)
class Call:
    """A system call whose thread waits for the answer. Each method raises OSError if that has gone."""

    listener: int
    id: int
    thread: int
    number: int
    arguments: tuple[int, ...]

    def allow(self) -> None:
        """Safe only for a call that is judged by its registers, as memory can change after the look."""
        self._answer(0, _CONTINUE)

    def skip(self, error: int = 0) -> None:
        self._answer(-error, 0)

    def give(self, descriptor: int, number: int) -> None:
        order = struct.pack("=QIIII", self.id, _AT_THIS_NUMBER, descriptor, number, 0)
        fcntl.ioctl(self.listener, _ADD_DESCRIPTOR, order)

    def _answer(self, error: int, flags: int) -> None:
        fcntl.ioctl(self.listener, _SEND, struct.pack("=QqiI", self.id, 0, error, flags))


def receive(listener: int) -> Call:
    id, thread, number, *arguments = _NOTIFICATION.unpack(
        fcntl.ioctl(listener, _RECEIVE, bytes(_NOTIFICATION.size))
    )
    return Call(listener, id, thread, number, tuple(arguments))
