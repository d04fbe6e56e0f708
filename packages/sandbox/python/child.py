"""The life of one child: connect, wait for a job, lock itself, do the job, exit."""

import os
import posix
from typing import Any, NoReturn

import jobs
import keeper
import process
from confinement import CHANNEL, Confinement
from shimpz._channel import EXIT_OUT_OF_MEMORY

# At the lowest priority of all, a busy machine would be slow even to end the process.
_BACKGROUND_NICENESS = 10


def live(
    name: bytes, server: int, settings: process.Settings, jail: Confinement | None, stage: jobs.Stage
) -> NoReturn:
    """Never returns into the fork server's loop, whatever happens."""
    try:
        _detach()
        process.die_with(server)
        _connect(settings["socket"], name, CHANNEL)
        job = stage.channel.receive()
        if jail and job["job"] == "keep":
            keeper.keep(job, settings, jail, stage)
        if job.get("prints"):
            _connect(settings["socket"], name + b" prints", 1, 2)
            stage.show_prints()
        if job.get("background"):
            os.nice(_BACKGROUND_NICENESS)
        process.limit(settings["memory_bytes"], job["cpu_seconds"])
        os.chdir(job["root"])
        if jail:
            jail.enter(job["root"])
        _work(stage, job)
    except MemoryError:
        os._exit(EXIT_OUT_OF_MEMORY)
    finally:
        os._exit(1)


def _detach() -> None:
    # Opened anew, because the flags of an inherited description would be shared between attempts.
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    os.close(nothing)


def _connect(path: str, greeting: bytes, *descriptors: int) -> None:
    connection = process.connect(path, posix.getpid(), greeting)
    for descriptor in descriptors:
        os.dup2(connection.fileno(), descriptor)
    connection.close()


def _work(stage: jobs.Stage, job: dict[str, Any]) -> NoReturn:
    jobs.enter_project(job["root"])
    try:
        jobs.JOBS[job["job"]](stage, job)
    except BaseException as error:
        stage.channel.fail(error)
