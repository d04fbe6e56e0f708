"""A client's request as a provider call, and the reply as that client expects it."""

import asyncio
import math
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

from shimpz._channel import Channel
from shimpz._http import FetchError, Response, fetch_frame, read_reply

# A class, the name of a member, and what takes its place.
Patch = tuple[type, str, object]

MAX_BODY_BYTES = 16 * 2**20
NO_PROXY = "an Action cannot choose a proxy or a socket, as Team makes its calls"

_MAX_TIMEOUT_SECONDS = 30
# These describe a connection, and the client has none.
_HOP_HEADERS = {"connection", "expect", "keep-alive", "te", "trailer", "transfer-encoding"}


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    headers: list[tuple[str, str]]
    body: bytes


class Caller:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    async def call(self, request: Request, timeout: object) -> Response:
        """Raises FetchError. `timeout` counts if it is a number of seconds."""
        seconds = min(timeout, _MAX_TIMEOUT_SECONDS) if isinstance(timeout, int | float) else None
        timeout_ms = None if seconds is None else max(1, math.ceil(seconds * 1000))
        headers = [pair for pair in request.headers if pair[0].lower() not in _HOP_HEADERS]
        # Resend's SDK, for one, sends `{}` with a GET. It says nothing, and Team refuses any body there.
        is_blank = request.method in ("GET", "HEAD") and request.body in (b"{}", b"null")
        body = None if is_blank else request.body or None
        frame = fetch_frame(request.method, request.url, headers, body, timeout_ms, MAX_BODY_BYTES)
        return _whole(read_reply(await self._channel.exchange(frame)), request.method)

    def call_blocking(self, request: Request, timeout: object) -> Response:
        return _finish(self.call(request, timeout))


def is_timeout(error: FetchError) -> bool:
    return "did not finish in time" in str(error)


def as_os_error(error: FetchError) -> OSError:
    return (TimeoutError if is_timeout(error) else ConnectionError)(str(error))


def _whole(reply: Response, method: str) -> Response:
    """Team has already undone any chunking and compression."""
    headers = [pair for pair in reply.headers if pair[0].lower() not in _HOP_HEADERS]
    if method != "HEAD" and reply.status not in (204, 304):
        headers = [pair for pair in headers if pair[0].lower() != "content-length"]
        headers.append(("content-length", str(len(reply.body))))
    return Response(reply.status, tuple(headers), reply.body)


def _finish(call: Coroutine[Any, Any, Response]) -> Response:
    """With no event loop in sight, the channel blocks rather than suspends."""
    loop = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        while True:
            call.send(None)
    except StopIteration as end:
        reply: Response = end.value
        return reply
    finally:
        asyncio._set_running_loop(loop)
