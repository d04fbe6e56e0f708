"""One attempt: the invocation in, the Action's `run`, and the terminal frame out."""

import base64
import importlib
import typing
from typing import Any, NoReturn

from shimpz._channel import Channel
from shimpz._context import Context
from shimpz._file import File
from shimpz._loop import EventLoop


class InvalidResultError(Exception):
    """The Action returned something that JSON cannot hold. Team knows this class by its name."""


def run_attempt(channel: Channel, invocation: dict[str, Any], module: str, *, event_loop: bool) -> NoReturn:
    """An event loop costs more than most Actions do, so one is started only for code that may need it."""
    call = call_action(channel, importlib.import_module(module).run, invocation)
    if event_loop:
        EventLoop(channel).run_until_complete(call)
    while True:
        call.send(None)


async def call_action(channel: Channel, run: Any, invocation: dict[str, Any]) -> NoReturn:
    context = Context(channel, invocation, run.__shimpz_action__)
    result = await run(**_arguments(run, invocation, context))
    context._require_answers_used()
    try:
        channel.end({"type": "result", "result": result})
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidResultError(f"the result is not JSON: {error}") from None


def _arguments(run: Any, invocation: dict[str, Any], context: Context) -> dict[str, Any]:
    arguments: dict[str, Any] = invocation["input"]
    if invocation["files"]:
        for name, hint in typing.get_type_hints(run).items():
            if hint is File:
                arguments[name] = _file(arguments[name], invocation["files"][arguments[name]])
    # A decorator that uses functools.wraps hides the parameters behind __wrapped__.
    while hasattr(run, "__wrapped__"):
        run = run.__wrapped__
    code = run.__code__
    if "ctx" in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
        arguments["ctx"] = context
    return arguments


def _file(file_id: str, file: dict[str, Any]) -> File:
    content = base64.b64decode(file["content"]["base64"]) if file["content"]["type"] == "delivered" else None
    return File(file_id, file["name"], file["media_type"], file["size"], file["sha256"], content)
