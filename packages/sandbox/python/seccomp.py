"""The system call allowlist, as classic BPF. See seccomp(2). Whatever is not allowed fails with EPERM."""

import ctypes
import errno
import os
import signal
import socket
import struct

import kernel
from syscalls import ALLOWED, CONDITIONAL, SECCOMP

# For each machine: its column in the tables, and its AUDIT_ARCH value.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_COLUMN, _ARCHITECTURE = MACHINES.get(os.uname().machine, (0, 0))

CLONE = CONDITIONAL["clone"][_COLUMN] or 0
CLOSE_RANGE = 436
CLONE_THREAD = 0x10000
# With CLONE_PARENT.
FORK_SIBLING = 0x8000 | signal.SIGCHLD

_LOAD, _AND, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_KILL, _ERRNO, _NOTIFY, _ALLOW = 0x80000000, 0x00050000, 0x7FC00000, 0x7FFF0000
_MODE_FILTER = 2
_SET_MODE_FILTER, _NEW_LISTENER = 1, 8

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_MAP_SHARED = 0x1
# With a table of descriptors of its own, each thread could open the limit again.
_CLONE_THREAD_AND_FILES = 0x00010400
_CLONE_NAMESPACES = 0x7E020000
_FUTEX_WAITS, _FUTEX_PRIVATE, _FUTEX_COMMAND = (0, 9), range(0x80, 0x8E), 0xFF
_SOCKET_TYPE = 0xF
_F_GETFD, _F_SETFD, _F_GETFL, _F_SETFL, _F_DUPFD_CLOEXEC = 1, 2, 3, 4, 1030
_FIONBIO, _FIONCLEX, _FIOCLEX = 0x5421, 0x5450, 0x5451


def _op(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, if_true, if_false, value)


def _require(argument: int, *values: int, mask: int = 0xFFFFFFFF) -> list[bytes]:
    """Denies the call unless the argument's low word, masked, is one of `values`."""
    jumps = [_op(_JUMP_IF_EQUAL, value, if_true=len(values) - index) for index, value in enumerate(values)]
    return [
        _op(_LOAD, _ARGUMENTS_AT + 8 * argument),
        _op(_AND, mask),
        *jumps,
        _op(_RETURN, _ERRNO | errno.EPERM),
    ]


_CONDITIONS = {
    "open": _require(1, 0, mask=_WRITING),
    "openat": _require(2, 0, mask=_WRITING),
    # A shared mapping keeps all its pages while one is mapped, which the limit on the address space misses.
    "mmap": _require(3, 0, mask=_MAP_SHARED),
    "clone": _require(0, _CLONE_THREAD_AND_FILES, mask=_CLONE_THREAD_AND_FILES | _CLONE_NAMESPACES),
    # Two processes could signal each other through a shared futex in any file that both have mapped.
    "futex": _require(1, *_FUTEX_WAITS, *_FUTEX_PRIVATE, mask=_FUTEX_COMMAND),
    # Its flags are out of a filter's reach. ENOSYS makes the C library use clone.
    "clone3": [_op(_RETURN, _ERRNO | errno.ENOSYS)],
    # Unlike a stream, a datagram socket can send to any address.
    "socketpair": _require(0, socket.AF_UNIX) + _require(1, socket.SOCK_STREAM, mask=_SOCKET_TYPE),
    "fcntl": _require(1, _F_GETFD, _F_SETFD, _F_GETFL, _F_SETFL, _F_DUPFD_CLOEXEC),
    "ioctl": _require(1, _FIONBIO, _FIONCLEX, _FIOCLEX),
}


def allowlist(*, overseen: bool = False) -> bytes:
    """`overseen` adds what a warm parent needs. It is safe only on top of `oversight`."""
    program = [
        _op(_LOAD, _ARCHITECTURE_AT),
        _op(_JUMP_IF_EQUAL, _ARCHITECTURE, if_true=1),
        _op(_RETURN, _KILL),
        _op(_LOAD, _NUMBER_AT),
    ]
    if overseen:
        program += [
            _op(_JUMP_IF_EQUAL, CLOSE_RANGE, if_true=3),
            _op(_JUMP_IF_EQUAL, CLONE, if_false=3),
            _op(_LOAD, _ARGUMENTS_AT),
            _op(_JUMP_IF_EQUAL, FORK_SIBLING, if_false=1),
            _op(_RETURN, _ALLOW),
            _op(_LOAD, _NUMBER_AT),
        ]
    conditions = {numbers[_COLUMN]: _CONDITIONS[name] for name, numbers in CONDITIONAL.items()}
    conditions |= {numbers[_COLUMN]: [] for numbers in ALLOWED.values()}
    verdicts = {
        number: [*each, _op(_RETURN, _ALLOW)] for number, each in conditions.items() if number is not None
    }
    return b"".join([*program, *_search(_ranges(verdicts))])


def _ranges(verdicts: dict[int, list[bytes]]) -> list[tuple[int, list[bytes]]]:
    """The first number of each run that has one verdict. The last run has no end, and is denied."""
    ranges: list[tuple[int, list[bytes]]] = []
    for number in range(max(verdicts) + 2):
        verdict = verdicts.get(number, [_op(_RETURN, _ERRNO | errno.EPERM)])
        if not ranges or verdict != ranges[-1][1]:
            ranges.append((number, verdict))
    return ranges


def _search(ranges: list[tuple[int, list[bytes]]]) -> list[bytes]:
    """By halves, because the kernel runs a new filter for every number as it installs it."""
    if len(ranges) == 1:
        return ranges[0][1]
    half = len(ranges) // 2
    lower = _search(ranges[:half])
    return [_op(_JUMP_IF_AT_LEAST, ranges[half][0], if_true=len(lower)), *lower, *_search(ranges[half:])]


def oversight() -> bytes:
    """Holds two calls for a listener. What the allowlist denies never reaches that."""
    return b"".join(
        [
            _op(_LOAD, _NUMBER_AT),
            _op(_JUMP_IF_EQUAL, CLONE, if_true=1),
            _op(_JUMP_IF_EQUAL, CLOSE_RANGE, if_false=1),
            _op(_RETURN, _NOTIFY),
            _op(_RETURN, _ALLOW),
        ]
    )


class Filter:
    def __init__(self, program: bytes) -> None:
        self._instructions = ctypes.create_string_buffer(program)
        self._header = struct.pack("HP", len(program) // 8, ctypes.addressof(self._instructions))

    def install(self) -> None:
        kernel.prctl(kernel.PR_SET_SECCOMP, _MODE_FILTER, self._header)

    def install_with_listener(self) -> int:
        return kernel.call("syscall", SECCOMP[_COLUMN], _SET_MODE_FILTER, _NEW_LISTENER, self._header)
