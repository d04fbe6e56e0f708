"""`http.client`, and the subclasses by which urllib3 and httplib2 connect. urllib and requests use these."""

import io
from collections.abc import Iterator
from typing import Any

from shimpz._http import FetchError

from .calls import NO_PROXY, Caller, Patch, as_os_error
from .wire import RequestReader, reply_bytes

_CLASSES = ("HTTPConnection", "HTTPSConnection", "HTTPConnectionWithTimeout", "HTTPSConnectionWithTimeout")


def patches(module: Any, caller: Caller) -> Iterator[Patch]:
    def connect(connection: Any) -> None:
        if connection._tunnel_host:
            raise ConnectionError(NO_PROXY)
        connection.sock = _Socket(connection, caller)
        # Team checks the certificate. urllib3 would warn that nobody has.
        connection.is_verified = True

    for name in _CLASSES:
        if hasattr(module, name):
            yield getattr(module, name), "connect", connect


class _Socket:
    """Carries one request. The call is made as it is sent, which is where clients expect a failure."""

    def __init__(self, connection: Any, caller: Caller) -> None:
        scheme = "https" if connection.default_port == 443 else "http"
        self._reader = RequestReader(scheme, connection.host, connection.port)
        self._connection = connection
        self._caller = caller
        self._reply = b""

    def sendall(self, data: bytes) -> None:
        if request := self._reader.feed(data):
            try:
                self._reply = reply_bytes(self._caller.call_blocking(request, self._connection.timeout))
            except FetchError as error:
                raise as_os_error(error) from error

    def makefile(self, *_: object, **__: object) -> io.BufferedReader:
        return io.BufferedReader(io.BytesIO(self._reply))

    def settimeout(self, seconds: object) -> None:
        """The connection's own is used."""

    def close(self) -> None:
        """The reply can still be read, as from a socket's file."""
