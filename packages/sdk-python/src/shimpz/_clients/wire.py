"""HTTP/1.1 as bytes, for the clients that write it themselves. See RFC 9112."""

from collections.abc import Generator
from http import HTTPStatus

from shimpz._http import Response

from .calls import MAX_BODY_BYTES, Request

_LINE_END = b"\r\n"
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class RequestReader:
    """Reads one request, in whatever pieces it is written."""

    def __init__(self, scheme: str, host: str, port: int | None) -> None:
        self._origin = f"{scheme}://{host}" + ("" if port in (None, 443) else f":{port}")
        self._unread = bytearray()
        self._steps = self._request()

    def feed(self, data: bytes | bytearray | memoryview) -> Request | None:
        """Gives the request with its last byte."""
        self._unread += data
        try:
            next(self._steps)
        except StopIteration as end:
            if self._unread:
                raise ValueError("the body is longer than its Content-Length") from None
            request: Request | None = end.value
            return request
        return None

    def _request(self) -> Generator[None, None, Request]:
        method, target, _version = (yield from self._line()).split(" ")
        headers = []
        while line := (yield from self._line()):
            name, _, value = line.partition(":")
            headers.append((name, value.strip(" \t")))
        framing = {name.lower(): value.lower() for name, value in headers}
        if "chunked" in framing.get("transfer-encoding", ""):
            body = yield from self._chunks()
        else:
            body = yield from self._bytes(int(framing.get("content-length", 0)), MAX_BODY_BYTES)
        return Request(method, self._origin + target if target.startswith("/") else target, headers, body)

    def _chunks(self) -> Generator[None, None, bytes]:
        body = bytearray()
        while size := int((yield from self._line()).partition(";")[0], 16):
            body += yield from self._bytes(size, MAX_BODY_BYTES - len(body))
            yield from self._line()
        while (yield from self._line()):
            pass
        return bytes(body)

    def _line(self) -> Generator[None, None, str]:
        while (end := self._unread.find(_LINE_END)) < 0:
            yield
        return self._take(end + len(_LINE_END))[:end].decode("latin-1")

    def _bytes(self, size: int, room: int) -> Generator[None, None, bytes]:
        if not 0 <= size <= room:
            raise ValueError(f"body must be at most {MAX_BODY_BYTES} bytes")
        while len(self._unread) < size:
            yield
        return self._take(size)

    def _take(self, size: int) -> bytes:
        taken = bytes(self._unread[:size])
        del self._unread[:size]
        return taken


def reply_bytes(reply: Response) -> bytes:
    """It ends the connection, so that no client keeps one to poll."""
    lines = [
        f"HTTP/1.1 {reply.status} {_PHRASES.get(reply.status, '')}",
        *(f"{name}: {value}" for name, value in reply.headers),
        "connection: close",
    ]
    return "\r\n".join([*lines, "", ""]).encode("latin-1", "replace") + reply.body
