"""Prints which interpreter this really is, and the shared libraries that its standard library needs.

It keeps to old syntax, so that it can report even a version that is refused.
"""

import contextlib
import ctypes
import glob
import json
import os
import platform
import sys


def shared_libraries() -> "list[str]":
    for folder in sys.path:
        for extension in glob.glob(os.path.join(glob.escape(folder), "*.so")):
            with contextlib.suppress(OSError):
                ctypes.CDLL(extension)
    with open("/proc/self/maps") as maps:
        paths = {line[line.index("/") :].rstrip("\n") for line in maps if "/" in line}
    return sorted(path for path in paths if ".so" in path and os.path.dirname(path) not in sys.path)


report = {
    "executable": os.path.realpath(sys.executable),
    "version": platform.python_version(),
    "libraries": shared_libraries() if sys.platform == "linux" else [],
}
print(json.dumps(report))
