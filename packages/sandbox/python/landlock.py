"""Which files a process may read. See landlock(7)."""

import os
import stat
import struct
from collections.abc import Iterable

import kernel

# The same on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_BENEATH = 1

READ_FILE = 1 << 2
READ_DIR = 1 << 3
READ = READ_FILE | READ_DIR
# All that the first ABI knows. What later ones add, such as truncation and TCP, seccomp denies.
EVERYTHING = (1 << 13) - 1


def available() -> bool:
    try:
        return kernel.call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION) >= 1
    except OSError:
        return False


def rule(path: str, access: int = READ) -> bytes:
    """Allows `access` to a file, or to all beneath a folder. The rule holds a descriptor open."""
    descriptor = os.open(path, os.O_PATH)
    is_folder = stat.S_ISDIR(os.fstat(descriptor).st_mode)
    return struct.pack("=Qi", access if is_folder else access & READ_FILE, descriptor)


def restrict(handled: int, rules: Iterable[bytes]) -> None:
    """Denies the `handled` kinds of access wherever no rule allows them. Earlier restrictions stay."""
    ruleset = kernel.call("syscall", _CREATE_RULESET, struct.pack("=Q", handled), 8, 0)
    for each in rules:
        kernel.call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, each, 0)
    kernel.call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
