"""The Linux calls that the standard library has no function for."""

import ctypes
import os

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
PR_SET_THP_DISABLE = 41

_CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)
_libc_with_gil = ctypes.PyDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None, holding_gil: bool = False) -> int:
    """Calls a function of the C library. Integers go as whole words, since the kernel reads them so."""
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_libc_with_gil if holding_gil else _libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def prctl(option: int, first: int, second: bytes | None = None) -> None:
    call("prctl", option, first, second, 0, 0)


def drop_privileges() -> None:
    """For this process and all that it forks."""
    no_capabilities = bytes(24)
    call("capset", bytes((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)), no_capabilities)
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    # A core-dump handler ignores RLIMIT_CORE, and would be handed an attempt's memory.
    prctl(PR_SET_DUMPABLE, 0)
