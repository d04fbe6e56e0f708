"""Runs pip so that it only unpacks wheels. Standard input has the order, and standard output gets any fault.

pip builds a package, and fetches from git, in a child process. It is denied every one, and every URL that a
wheel's own requirements name, so no package's code runs here.
"""

import contextlib
import glob
import importlib
import json
import os
import runpy
import shutil
import sys
from typing import Any, NoReturn

_STARTS_A_PROCESS = ("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn")
_LEGACY_TAGS = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}
_OLDEST_PIP = (22, 2)


def fail(fault: str, detail: str = "", index: "int | None" = None) -> NoReturn:
    """Ends at once, as pip catches every exception."""
    print(json.dumps({"fault": fault, "detail": detail, "index": index}), file=sys.__stdout__, flush=True)
    os._exit(1)


def deny_processes(event: str, arguments: object) -> None:
    if event in _STARTS_A_PROCESS:
        raise PermissionError("tokenward starts no process for a package")


def find_pip() -> None:
    with contextlib.suppress(ImportError):
        sys.path += glob.glob(importlib.import_module("ensurepip").__path__[0] + "/_bundled/pip-*.whl")
    try:
        version = importlib.import_module("pip").__version__
    except ImportError:
        fail("no_pip")
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_PIP:
        fail("no_pip")


def vendored(name: str) -> Any:
    return importlib.import_module(f"pip._vendor.{name}")


def platform_tags(newest: str) -> "list[str]":
    """pip takes a Linux tag literally, though a system also runs the wheels of every older one."""
    for minor, name in _LEGACY_TAGS.items():
        newest = newest.replace(f"{name}_", f"manylinux_2_{minor}_")
    if not newest.startswith(("manylinux_", "musllinux_")):
        return [newest]
    family, major, last, machine = newest.split("_", 3)
    tags = []
    for minor in range(int(last), -1, -1):
        tags.append(f"{family}_{major}_{minor}_{machine}")
        if family == "manylinux" and minor in _LEGACY_TAGS:
            tags.append(f"{_LEGACY_TAGS[minor]}_{machine}")
    return [*tags, f"linux_{machine}"]


def aim_at(version: str, platform: str) -> "list[str]":
    """Gives pip's options for the target. pip would still judge markers by this machine, so they change."""
    markers = vendored("packaging.markers")
    system, name = ("Darwin", "darwin") if platform.startswith("macosx") else ("Linux", "linux")
    # A release late in its series: `python_full_version < "3.11.3"` is meant for those that lack a fix.
    release = f"{version}.99"
    environment = {
        "implementation_name": "cpython",
        "implementation_version": release,
        "os_name": "posix",
        "platform_machine": "x86_64" if platform.endswith("x86_64") else platform.rpartition("_")[2],
        "platform_python_implementation": "CPython",
        "platform_release": "0",
        "platform_system": system,
        "platform_version": "0",
        "python_full_version": release,
        "python_version": version,
        "sys_platform": name,
    }
    markers.default_environment = environment.copy
    if not markers.Marker(f'python_full_version == "{release}"').evaluate():
        fail("markers")
    platforms = [f"--platform={tag}" for tag in platform_tags(platform)]
    return [f"--python-version={release}", "--implementation=cp", *platforms]


def check_requirements(requirements: "list[str]") -> None:
    for index, text in enumerate(requirements):
        try:
            vendored("packaging.requirements").Requirement(text)
        except ValueError as error:
            fail("malformed", str(error).splitlines()[0], index)


def deny_urls(own_wheels: "list[str]") -> None:
    """pip would fetch and unpack any archive, and some releases follow a link out of one as they write."""
    kind = importlib.import_module("pip._internal.req.req_install").InstallRequirement
    set_up = kind.__init__

    def checked(wanted: Any, *arguments: object, **options: object) -> None:
        set_up(wanted, *arguments, **options)
        if wanted.req and wanted.req.url and wanted.req.url not in own_wheels:
            # In pip's own words, from which the caller finds the dependency to blame.
            print(f"Collecting {wanted.name} (from {getattr(wanted.comes_from, 'name', '')})", flush=True)
            fail("direct", wanted.name)

    kind.__init__ = checked


def run_pip(arguments: "list[str]") -> None:
    # A wheel chooses its scripts' paths, and nothing could start one in the sandbox.
    vendored("distlib.scripts").ScriptMaker.make = lambda *_, **__: []
    sys.argv = ["pip", *arguments]
    try:
        with contextlib.redirect_stdout(sys.stderr):
            runpy.run_module("pip", run_name="__main__")
    except SystemExit as ending:
        if ending.code:
            fail("pip")


def forget_this_machine(folder: str) -> None:
    """Leaves only what the wheels hold, so that the same wheels give the same bytes anywhere."""
    shutil.rmtree(f"{folder}/bin", ignore_errors=True)
    for info in glob.glob(f"{folder}/*.dist-info"):
        for name in ("direct_url.json", "REQUESTED"):
            with contextlib.suppress(FileNotFoundError):
                os.remove(f"{info}/{name}")
        with open(f"{info}/RECORD", encoding="utf-8") as record:
            lines = [line for line in record if not line.startswith("..")]
        with open(f"{info}/RECORD", "w", encoding="utf-8", newline="\n") as record:
            record.writelines(line for line in lines if os.path.isfile(f"{folder}/{line.split(',')[0]}"))


def main() -> None:
    order = json.load(sys.stdin)
    sys.addaudithook(deny_processes)
    find_pip()
    check_requirements(order["requirements"])
    with open("never.txt", "w") as constraints:
        constraints.write("shimpz<0\ntokenward-shimpz<0\n")
    options = """
        --target=site --only-binary=:all: --no-compile --no-user --no-input --constraint=never.txt
        --disable-pip-version-check --no-color --progress-bar=off --no-warn-conflicts
    """
    target = aim_at(**order["target"]) if order.get("target") else []
    deny_urls(order["wheels"])
    os.mkdir("site")
    run_pip(["install", *options.split(), *target, "--", *order["requirements"]])
    forget_this_machine("site")


if __name__ == "__main__":
    main()
