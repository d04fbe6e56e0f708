"""aiohttp's connector."""

import asyncio
from collections.abc import Iterator
from typing import Any

from shimpz._http import FetchError

from .calls import NO_PROXY, Caller, Patch, Request, as_os_error
from .wire import RequestReader, reply_bytes


def patches(aiohttp: Any, caller: Caller) -> Iterator[Patch]:
    async def create_connection(connector: Any, request: Any, *_: object, **__: object) -> Any:
        if request.proxy:
            raise ValueError(NO_PROXY)
        protocol = connector._factory()
        reader = RequestReader(request.url.scheme, request.url.raw_host, request.url.port)
        protocol.connection_made(_Transport(protocol, reader, caller))
        return protocol

    yield aiohttp.TCPConnector, "_create_connection", create_connection


class _Transport(asyncio.Transport):
    """Carries one request."""

    def __init__(self, protocol: Any, reader: RequestReader, caller: Caller) -> None:
        super().__init__()
        self._protocol = protocol
        self._reader = reader
        self._caller = caller
        self._loop = asyncio.get_running_loop()
        self._call: asyncio.Task[None] | None = None
        self._closing = False

    def write(self, data: bytes | bytearray | memoryview) -> None:
        if request := self._reader.feed(data):
            self._call = self._loop.create_task(self._answer(request))

    async def _answer(self, request: Request) -> None:
        try:
            reply = await self._caller.call(request, None)
        except FetchError as error:
            self.close(as_os_error(error))
        else:
            self._protocol.data_received(reply_bytes(reply))

    def close(self, error: OSError | None = None) -> None:
        if not self._closing:
            self._closing = True
            self._loop.call_soon(self._protocol.connection_lost, error)
            if self._call:
                self._call.cancel()

    abort = close

    def is_closing(self) -> bool:
        return self._closing

    def get_write_buffer_size(self) -> int:
        return 0

    def pause_reading(self) -> None:
        """The reply comes in one piece."""

    resume_reading = pause_reading
