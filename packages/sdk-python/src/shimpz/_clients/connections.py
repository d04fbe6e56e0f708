"""`http.client`, and the subclasses by which urllib3 and httplib2 connect. urllib and requests use these."""

import io
from collections.abc import Iterator
from typing import Any

from shimpz._http import FetchError

from .calls import NO_PROXY, Caller, Patch, Request, as_os_error
from .wire import RequestReader, reply_bytes

_CLASSES = ("HTTPConnection", "HTTPSConnection", "HTTPConnectionWithTimeout", "HTTPSConnectionWithTimeout")


def patches(module: Any, caller: Caller) -> Iterator[Patch]:
    def connect(connection: Any) -> None:
        if connection._tunnel_host:
            raise ConnectionError(NO_PROXY)
        connection.sock = _Socket(connection, caller, late=module.__name__ == "urllib3.connection")
        # Team checks the certificate. urllib3 would warn that nobody has.
        connection.is_verified = True

    for name in _CLASSES:
        if hasattr(module, name):
            yield getattr(module, name), "connect", connect


class _Socket:
    """Carries one request. The call is made as it is sent, which is where urllib expects a failure.

    It is made `late`, as the reply is asked for, for a client that sets its read timeout only then.
    """

    def __init__(self, connection: Any, caller: Caller, *, late: bool) -> None:
        scheme = "https" if connection.default_port == 443 else "http"
        self._reader = RequestReader(scheme, connection.host, connection.port)
        self._timeout: object = connection.timeout
        self._caller = caller
        self._late = late
        self._request: Request | None = None
        self._reply = b""

    def sendall(self, data: bytes) -> None:
        self._request = self._reader.feed(data) or self._request
        if not self._late:
            self._call()

    def makefile(self, *_: object, **__: object) -> io.BufferedReader:
        self._call()
        return io.BufferedReader(io.BytesIO(self._reply))

    def settimeout(self, seconds: object) -> None:
        self._timeout = seconds

    def _call(self) -> None:
        request, self._request = self._request, None
        try:
            if request:
                self._reply = reply_bytes(self._caller.call_blocking(request, self._timeout))
        except FetchError as error:
            raise as_os_error(error) from error

    def close(self) -> None:
        """The reply can still be read, as from a socket's file."""
