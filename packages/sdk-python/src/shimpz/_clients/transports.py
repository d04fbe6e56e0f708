"""httpx's two transports, and those of its fork httpx2."""

from collections.abc import Iterator
from typing import Any

from shimpz._http import FetchError, Response

from .calls import NO_PROXY, Caller, Patch, Request, is_timeout


def patches(httpx: Any, caller: Caller) -> Iterator[Patch]:
    def set_up(_: object, *__: object, proxy: object = None, uds: object = None, **___: object) -> None:
        if proxy or uds:
            raise ValueError(NO_PROXY)

    def handle_request(_: object, request: Any) -> Any:
        try:
            return response(caller.call_blocking(*_call_of(request, b"".join(request.stream))))
        except FetchError as error:
            raise failure(error) from error

    async def handle_async_request(_: object, request: Any) -> Any:
        body = b"".join([chunk async for chunk in request.stream])
        try:
            return response(await caller.call(*_call_of(request, body)))
        except FetchError as error:
            raise failure(error) from error

    def response(reply: Response) -> Any:
        headers = [(name.encode(), value.encode("latin-1", "replace")) for name, value in reply.headers]
        return httpx.Response(reply.status, headers=headers, stream=httpx.ByteStream(reply.body))

    def failure(error: FetchError) -> Any:
        if error.code == "failed":
            return (httpx.ReadTimeout if is_timeout(error) else httpx.ReadError)(str(error))
        return (httpx.ConnectTimeout if is_timeout(error) else httpx.ConnectError)(str(error))

    yield httpx.HTTPTransport, "handle_request", handle_request
    yield httpx.AsyncHTTPTransport, "handle_async_request", handle_async_request
    # With no pool and no TLS context, which take most of a client's time to make, nothing needs closing.
    for transport, base, names in (
        (httpx.HTTPTransport, httpx.BaseTransport, ("__enter__", "__exit__", "close")),
        (httpx.AsyncHTTPTransport, httpx.AsyncBaseTransport, ("__aenter__", "__aexit__", "aclose")),
    ):
        yield transport, "__init__", set_up
        yield from ((transport, name, getattr(base, name)) for name in names)


def _call_of(request: Any, body: bytes) -> tuple[Request, object]:
    url = f"{request.url.scheme}://{(request.url.netloc + request.url.raw_path).decode()}"
    headers = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in request.headers.raw]
    return Request(request.method, url, headers, body), request.extensions.get("timeout", {}).get("read")
