"""What stands between an Action and the machine.

Files are limited by two Landlock layers, and a read must pass both. The fork server takes on the first,
once: a few hundred rules that name the runtime exactly, and the folder of all projects. Each child adds the
second: a handful of rules that name the runtime roughly, and its own project.
"""

import os
import socket
import sys
import zoneinfo

import kernel
import landlock
import seccomp
import shimpz

_THIRD_PARTY = ("site-packages", "dist-packages")
_LIBRARY_INDEX = "/etc/ld.so.cache"
_MOST_DESCRIPTORS = 4096

# The descriptors below it are the standard streams.
CHANNEL = 3


def obstacle() -> str | None:
    """Why code cannot be confined here, if it cannot."""
    if sys.platform != "linux":
        return "that needs Linux"
    if os.uname().machine not in seccomp.MACHINES or sys.maxsize < 2**32:
        return "that needs a 64-bit Python on x86-64 or arm64"
    if not landlock.available():
        return "this kernel does not offer Landlock (Linux 5.13 or later, with landlock among its LSMs)"
    return None


class Confinement:
    def __init__(self, folder: str, libraries: list[str]) -> None:
        """Applies the fork server's share, and prepares each child's."""
        standard = [path for path in sys.path if os.path.isdir(path)]
        modules = [
            f"{path}/{name}" for path in standard for name in os.listdir(path) if name not in _THIRD_PARTY
        ]
        support = [*shimpz.__path__, *zoneinfo.TZPATH, _LIBRARY_INDEX]

        kernel.drop_privileges()
        # A parked child's memory is told by its faults, so each must bring one page.
        kernel.prctl(kernel.PR_SET_THP_DISABLE, 1)
        listings = [landlock.rule(path, landlock.READ_DIR) for path in standard]
        exact = _rules([*modules, *libraries, *support, os.devnull, folder])
        landlock.restrict(landlock.READ, listings + exact)
        os.closerange(CHANNEL + 1, _MOST_DESCRIPTORS)

        self._runtime = _rules([*standard, *{os.path.dirname(path) for path in libraries}, *support])
        self._filter = seccomp.Filter(seccomp.allowlist())

    def enter(self, project: str) -> None:
        """Locks the calling child for good. It must have one thread."""
        self._limit_files(project)
        os.closerange(CHANNEL + 1, _MOST_DESCRIPTORS)
        self._filter.install()

    def enter_overseen(self, project: str, keeper: socket.socket) -> None:
        """The same for a warm parent, which has no channel, and forks when its keeper lets it."""
        os.dup2(0, CHANNEL)
        self._limit_files(project)
        line = keeper.fileno()
        os.closerange(CHANNEL + 1, line)
        os.closerange(line + 1, _MOST_DESCRIPTORS)
        listener = seccomp.Filter(seccomp.oversight()).install_with_listener()
        socket.send_fds(keeper, [b"."], [listener])
        os.close(listener)
        keeper.close()
        seccomp.Filter(seccomp.allowlist(overseen=True)).install()

    def _limit_files(self, project: str) -> None:
        landlock.restrict(landlock.EVERYTHING, [*self._runtime, landlock.rule(project)])


def _rules(paths: list[str]) -> list[bytes]:
    return [landlock.rule(path) for path in paths if os.path.exists(path)]
