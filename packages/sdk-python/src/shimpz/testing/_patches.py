"""What an Action reaches past its `ctx`. Each change lasts for one attempt, in the whole process."""

import contextlib
import math
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from typing import NoReturn
from unittest.mock import patch

from shimpz._channel import Channel
from shimpz._clients import Routing
from shimpz.testing._values import ScriptError


@contextlib.contextmanager
def offline(channel: Channel, format: int) -> Iterator[None]:
    """The usual HTTP clients call through the channel, as in the sandbox. Nothing else gets out."""

    def refuse(*_: object, **__: object) -> NoReturn:
        means = "ctx.fetch" if format == 1 else "ctx.fetch, httpx, requests or urllib"
        channel.fail(ScriptError(f"The Action opened a socket. It can only make HTTPS calls, with {means}."))

    with contextlib.ExitStack() as stack:
        stack.enter_context(patch.multiple(socket.socket, connect=refuse, connect_ex=refuse, sendto=refuse))
        stack.enter_context(patch.multiple(socket, getaddrinfo=refuse, gethostbyname=refuse))
        # The sandbox knows of no proxy.
        stack.enter_context(patch.dict(os.environ, no_proxy="*", NO_PROXY="*"))
        if format > 1:
            stack.callback(Routing(channel).undo)
        yield


@contextlib.contextmanager
def sleeping_through(channel: Channel) -> Iterator[None]:
    """Has `time.sleep` tell the channel, also where a module has imported it by name."""
    real, thread = time.sleep, threading.current_thread()

    def sleep(seconds: float) -> None:
        if threading.current_thread() is thread:
            channel.sleep(math.ceil(seconds * 1000))
        else:
            real(seconds)

    def replace(old: object, new: object) -> None:
        for module in list(sys.modules.values()):
            if (names := getattr(module, "__dict__", {})).get("sleep") is old:
                names["sleep"] = new

    replace(real, sleep)
    try:
        yield
    finally:
        replace(sleep, real)
