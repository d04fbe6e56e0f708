"""Runs an Action of our own in the fork server, so that the interpreter's caches are filled before it forks.

A child that filled them itself would copy each page that it wrote to, which is most of an attempt's cost.
"""

import contextlib
import importlib
import socket
import sys
from typing import Any, NoReturn

import action_module
from shimpz._attempt import run_attempt
from shimpz._channel import Channel, encode

_ACTION = """
from typing import TypedDict
from urllib.parse import quote
from shimpz import Context, action

class Item(TypedDict):
    name: str
    tags: list[str]

@action(description="Finds an item.", effect="read_only")
async def run(name: str, *, ctx: Context) -> Item:
    reply = await ctx.fetch("GET", f"https://example.com/?name={quote(name)}")
    return {"name": reply.json()["name"], "tags": []}
"""
_INVOCATION = {"input": {"name": "a b"}, "stored_inputs": [], "files": {}, "operation_id": ""}
_REPLY = {"status": 200, "headers": [["content-type", "application/json"]], "body": "eyJuYW1lIjoiYSJ9"}
# The interpreter rewrites a function's code once it has run a few times.
_ROUNDS = 12


class _EndedError(Exception):
    pass


class _Channel(Channel):
    def end(self, frame: dict[str, Any]) -> NoReturn:
        self.send(frame)
        raise _EndedError


def rehearse(format: int) -> None:
    code = compile(_ACTION, "rehearsal", "exec")
    for _ in range(_ROUNDS):
        ours, teams = socket.socketpair()
        with ours, teams, contextlib.suppress(_EndedError):
            teams.sendall(encode({**_INVOCATION, "format": format}))
            teams.sendall(encode({"now": 0, "elapsed": 0, "call": 0, "reply": _REPLY}))
            channel = _Channel(ours.fileno())
            run = action_module.execute("", "rehearsal", code).run
            run_attempt(channel, channel.receive(), run, event_loop=False)
        del sys.modules["actions"], sys.modules["actions.rehearsal"]
    # A search that fails has listed every folder of the standard library.
    with contextlib.suppress(ImportError):
        importlib.import_module("actions")
