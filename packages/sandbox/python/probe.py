"""Prints which interpreter this really is, and the shared libraries that it and its wheels need.

It keeps to old syntax, so that it can report even a version that is refused.
"""

import contextlib
import ctypes
import glob
import json
import mmap
import os
import platform
import sys
import sysconfig

# What a manylinux wheel may expect of the system (PEP 600), less the graphics libraries.
FOR_WHEELS = """
    libanl.so.1 libatomic.so.1 libdl.so.2 libexpat.so.1 libgcc_s.so.1 libm.so.6 libmvec.so.1 libnsl.so.1
    libpthread.so.0 libresolv.so.2 librt.so.1 libstdc++.so.6 libutil.so.1 libz.so.1
"""


def wheel_platform() -> str:
    machine = platform.machine()
    if sys.platform == "darwin":
        major, minor = [*platform.mac_ver()[0].split("."), "0"][:2]
        return f"macosx_{major}_{minor if major == '10' else 0}_{machine}"
    if sys.platform != "linux":
        return sysconfig.get_platform().replace("-", "_").replace(".", "_")
    with contextlib.suppress(ValueError, OSError, IndexError):
        major, minor = (os.confstr("CS_GNU_LIBC_VERSION") or "").split()[1].split(".")[:2]
        return f"manylinux_{major}_{minor}_{machine}"
    return "musllinux_1_2_" + machine


def shared_libraries() -> "list[str]":
    for name in FOR_WHEELS.split():
        with contextlib.suppress(OSError):
            ctypes.CDLL(name)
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
    "platform": wheel_platform(),
    "pageBytes": mmap.PAGESIZE,
    "libraries": shared_libraries() if sys.platform == "linux" else [],
}
print(json.dumps(report))
