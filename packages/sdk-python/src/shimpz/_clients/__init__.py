"""Has the usual HTTP clients make their calls through the channel.

This is no guard: a client that is missed finds no socket. Each is changed just below its own logic, so its
redirects, retries, cookies and errors stay as they are.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from shimpz._channel import Channel

from . import connections, connectors, transports
from .calls import Caller, Patch

_ABSENT = object()

_PATCHES: dict[str, Callable[[Any, Caller], Iterable[Patch]]] = {
    "http.client": connections.patches,
    "urllib3.connection": connections.patches,
    "httplib2": connections.patches,
    "httpx": transports.patches,
    "httpx2": transports.patches,
    "aiohttp": connectors.patches,
}


class Routing:
    """Covers the clients that are imported already, and those that are imported before `undo`."""

    def __init__(self, channel: Channel) -> None:
        self._caller = Caller(channel)
        self._replaced: list[Patch] = []
        for name in _PATCHES.keys() & sys.modules.keys():
            self._patch(sys.modules[name])
        sys.meta_path.insert(0, self)

    def undo(self) -> None:
        sys.meta_path.remove(self)
        for owner, name, before in reversed(self._replaced):
            if before is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, before)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _PATCHES else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _PatchingLoader(spec.loader, self._patch)
        return spec

    def _patch(self, module: ModuleType) -> None:
        for owner, name, value in _PATCHES[module.__name__](module, self._caller):
            self._replaced.append((owner, name, vars(owner).get(name, _ABSENT)))
            setattr(owner, name, value)


class _PatchingLoader(SourceFileLoader):
    def __init__(self, plain: SourceFileLoader, patch: Callable[[ModuleType], None]) -> None:
        super().__init__(plain.name, plain.path)
        self._patch = patch

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self._patch(module)
