"""One attempt: the invocation in, the Action's `run`, and the terminal frame out."""

import base64
import inspect
import typing
from typing import Any, NoReturn

from shimpz._channel import Channel
from shimpz._context import Context
from shimpz._file import File
from shimpz._loop import EventLoop
from shimpz._types.reader import Reader
from shimpz._types.signature import InvalidResultError, Signature


def run_attempt(channel: Channel, invocation: dict[str, Any], run: Any, *, event_loop: bool) -> NoReturn:
    """An event loop costs more than most Actions do, so one is started only for code that may need it."""
    call = call_action(channel, run, invocation)
    if event_loop and is_asynchronous(run, invocation["format"]):
        EventLoop(channel).run_until_complete(call)
    while True:
        call.send(None)


def is_asynchronous(run: Any, format: int) -> bool:
    """A plain function is run with no event loop around it, so that it can start its own."""
    return format == 1 or inspect.iscoroutinefunction(run) or inspect.iscoroutinefunction(inspect.unwrap(run))


async def call_action(channel: Channel, run: Any, invocation: dict[str, Any]) -> NoReturn:
    context = Context(channel, invocation, run.__shimpz_action__)
    files = {file_id: _file(file_id, file) for file_id, file in invocation["files"].items()}
    signature = Signature(run, Reader()) if invocation["format"] > 1 else None
    if signature:
        result = run(**signature.arguments(invocation["input"], files, context))
    else:
        result = run(**_format_1_arguments(run, invocation["input"], files, context))
    if inspect.isawaitable(result):
        result = await result
    context._require_answers_used()
    if signature:
        result = signature.to_json(result)
    try:
        channel.end({"type": "result", "result": result})
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidResultError(f"the result is not JSON: {error}") from None


def _format_1_arguments(
    run: Any, arguments: dict[str, Any], files: dict[str, File], context: Context
) -> dict[str, Any]:
    if files:
        for name, hint in typing.get_type_hints(run).items():
            if hint is File:
                arguments[name] = files[arguments[name]]
    # A decorator that uses functools.wraps hides the parameters behind __wrapped__.
    code = inspect.unwrap(run).__code__
    if "ctx" in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
        arguments["ctx"] = context
    return arguments


def _file(file_id: str, file: dict[str, Any]) -> File:
    content = base64.b64decode(file["content"]["base64"]) if file["content"]["type"] == "delivered" else None
    return File(file_id, file["name"], file["media_type"], file["size"], file["sha256"], content)
