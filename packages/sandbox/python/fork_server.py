"""Forks single-use children. It never imports an Assistant's code and never sees an invocation.

Standard input brings `fork ID` and `end ID`. Standard output answers `ready` once, then `ID STATUS` for each
child that is gone. A child is reaped only at its `end`, so its process id cannot have passed to another when
it is killed. The end of standard input means that the parent is gone, however it went.
"""

import contextlib
import gc
import importlib
import json
import os
import posix
import signal
import sys

import child
import confinement
import jobs
import kernel
import process
import rehearsal

# Imported once here, so that no attempt pays for them.
_COMMON_MODULES = """
    base64 collections.abc contextlib dataclasses datetime decimal enum functools hashlib hmac ipaddress
    itertools json math re string textwrap time typing unicodedata urllib.parse uuid encodings.idna
"""

# The parent reads this exit status as "the reason is on standard error".
_EXIT_CANNOT_CONFINE = 3


def prepare(settings: process.Settings) -> confinement.Confinement | None:
    for name in _COMMON_MODULES.split():
        importlib.import_module(name)
    # The first two are this folder and the SDK's. The rest is the standard library.
    del sys.path[:2]
    # Our own modules' bytecode is kept for the next start, where it can be written. A child's never is.
    sys.dont_write_bytecode = True
    rehearsal.rehearse(2 if settings["format_2"] else 1)
    os.chdir("/")
    # Keeps the number free for each child's channel.
    os.dup2(os.open(os.devnull, os.O_RDONLY), confinement.CHANNEL)
    if not settings["confined"]:
        return None
    if reason := confinement.obstacle():
        print(reason, file=sys.stderr)
        sys.exit(_EXIT_CANNOT_CONFINE)
    return confinement.Confinement(settings["folder"], settings["libraries"])


def serve(
    settings: process.Settings,
    jail: confinement.Confinement | None,
    stage: jobs.Stage,
    children: dict[bytes, int],
) -> None:
    # Format 2 replaces `os.getpid`.
    server = posix.getpid()
    os.write(1, b"ready\n")
    with open(0, "rb", closefd=False) as commands:
        for line in commands:
            command, name = line.split()
            if command == b"end":
                if name in children:
                    os.write(1, b"%b %d\n" % (name, end(children.pop(name))))
                continue
            try:
                children[name] = fork()
            except OSError as error:
                os.write(1, b"%b %d\n" % (name, error.errno or 1))
                continue
            if children[name] == 0:
                child.live(name, server, settings, jail, stage)


def fork() -> int:
    """Without the interpreter's hooks, which are costly, and tidy up after threads that we never start.

    The one that matters, which reseeds `random`, is left to `jobs.attempt`.
    """
    return kernel.call("fork", holding_gil=True)


def end(pid: int) -> int:
    # A keeper leads a group, which must not outlive it.
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    return process.end(pid)


def main() -> None:
    settings: process.Settings = json.loads(sys.argv.pop())
    jail = prepare(settings)
    stage = jobs.Stage()
    if settings["format_2"]:
        stage.set_up_format_2()
    # A collection in a child would otherwise copy every page that it shares with this process.
    gc.collect()
    gc.freeze()
    children: dict[bytes, int] = {}
    with contextlib.suppress(BrokenPipeError):
        serve(settings, jail, stage, children)
    for pid in children.values():
        end(pid)
    importlib.import_module("shutil").rmtree(settings["folder"], ignore_errors=True)
    # Tidying the interpreter's objects would only keep the parent waiting.
    os._exit(0)


if __name__ == "__main__":
    main()
