"""An operation in the test's own process: one attempt, and one more after each answer."""

import asyncio
import base64
import copy
import hashlib
import inspect
import json
import tomllib
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from shimpz._attempt import call_action
from shimpz._channel import Channel, encode
from shimpz.testing._script import Script, as_bytes
from shimpz.testing._values import Answer, Outcome, Reply, ScriptError, Status, Upload

# By the last attempt's terminal frame.
_STATUSES: dict[str, Status] = {
    "result": "succeeded",
    "request": "denied",
    "stored_input_rejected": "stored_input_rejected",
}


def run_action(
    run: Callable[..., Awaitable[Any]],
    input: Mapping[str, Any],
    *,
    replies: Sequence[Reply] = (),
    answers: Sequence[Answer] = (),
    stored_inputs: Sequence[str] = (),
    spec: int | None = None,
) -> Outcome:
    """Runs an Action to its end, raising whatever it raises.

    `replies` and `answers` are used in order, and all must be used. An answer is True to approve or to give a
    Stored Input, False to deny, or what the person enters. `stored_inputs` names those that are already held.
    `spec` is the format, by default that of the Action's own `shimpz.toml`.
    """
    __tracebackhide__ = True
    declaration = getattr(run, "__shimpz_action__", None)
    if declaration is None:
        raise TypeError("run_action takes the function that @action(...) marks")
    script = Script(replies, answers)
    operation_id = str(uuid.uuid4())
    held = list(stored_inputs)
    spec = spec or _format_of(run)
    responses: list[dict[str, Any]] = []
    while True:
        authorized = spec > 1 or any(_is_authorization(response["kind"]) for response in responses)
        invocation = _input_and_files(input, authorized)
        invocation.update(format=spec, operation_id=operation_id, stored_inputs=held, responses=responses)
        owed = None if authorized else next(filter(_is_authorization, declaration.human_requests), None)
        frame = _ScriptedChannel(script, owed).attempt(run, copy.deepcopy(invocation))
        if frame["type"] != "request" or (answer := script.answer_to(frame["request"])) is False:
            break
        request = frame["request"]
        if "stored_input" in request:
            held.append(request["stored_input"])
        else:
            responses.append({k: request[k] for k in ("kind", "ordinal", "fingerprint")} | {"value": answer})
    script.require_used()
    return Outcome(_STATUSES[frame["type"]], frame.get("result"), script.calls, script.requests)


def _format_of(run: Callable[..., Awaitable[Any]]) -> int:
    manifest = Path(inspect.getfile(inspect.unwrap(run))).parent.parent / "shimpz.toml"
    return int(tomllib.loads(manifest.read_text("utf-8-sig"))["shimpz"]["spec"]) if manifest.exists() else 1


def _is_authorization(kind: str) -> bool:
    return not kind.startswith("input:")


def _input_and_files(input: Mapping[str, Any], authorized: bool) -> dict[str, Any]:
    values, files = dict(input), {}
    for name, upload in input.items():
        if isinstance(upload, Upload):
            content = as_bytes(upload.content)
            digest = hashlib.sha256(content).hexdigest()
            delivered = {"type": "delivered", "base64": base64.b64encode(content)}
            values[name] = digest[:32]
            files[values[name]] = {
                "name": upload.name,
                "media_type": upload.media_type,
                "size": len(content),
                "sha256": digest,
                "content": delivered if authorized else {"type": "withheld"},
            }
    return {"input": values, "files": files}


class _Ended(BaseException):
    """Unwinds the Action where the sandbox would end its process."""


class _ScriptedChannel(Channel):
    """The first ending stands, so an Action that catches `_Ended` can change nothing and call nobody."""

    def __init__(self, script: Script, owed_authorization: str | None) -> None:
        super().__init__(-1)
        self._script = script
        self._owed = owed_authorization
        self._endings: list[dict[str, Any] | BaseException] = []

    def attempt(self, run: Any, invocation: dict[str, Any]) -> dict[str, Any]:
        __tracebackhide__ = True
        try:
            asyncio.run(call_action(self, run, invocation))
        except BaseException as error:
            self._endings.append(error)
        if isinstance(self._endings[0], BaseException):
            raise self._endings[0]
        return self._endings[0]

    def send(self, frame: dict[str, Any]) -> None:
        """A plan's words and a result's files are for Team."""

    async def exchange(self, frame: dict[str, Any]) -> Any:
        if self._endings:
            raise _Ended
        if self._owed:
            self.fail(ScriptError(f"Team refuses every call until the Action has obtained {self._owed}."))
        try:
            return self._script.reply_to(frame)
        except ScriptError as error:
            self.fail(error)

    def end(self, frame: dict[str, Any]) -> NoReturn:
        self._endings.append(json.loads(encode(frame)) if frame["type"] == "result" else frame)
        raise _Ended

    def fail(self, error: BaseException) -> NoReturn:
        self._endings.append(error)
        raise _Ended
