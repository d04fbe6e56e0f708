"""An operation in the test's own process: one attempt, and one more after each answer."""

import base64
import functools
import hashlib
import inspect
import random
import tomllib
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from shimpz.testing._channel import ScriptedChannel
from shimpz.testing._plans import Planner
from shimpz.testing._script import Frame, Script, as_bytes
from shimpz.testing._transcript import Exchange, Transcript, take
from shimpz.testing._values import Answer, Call, Outcome, Plan, Reply, ScriptError, Status, Upload

# By the last attempt's terminal frame.
_STATUSES: dict[str, Status] = {
    "result": "succeeded",
    "request": "denied",
    "stored_input_rejected": "stored_input_rejected",
}


def run_action(
    run: Callable[..., object],
    input: Mapping[str, Any],
    *,
    replies: Sequence[Reply] = (),
    answers: Sequence[Answer] = (),
    stored_inputs: Sequence[str] = (),
    ordered: bool = True,
    spec: int | None = None,
) -> Outcome:
    """Runs an Action to its end, raising whatever it raises.

    Its calls get the `replies`, whether it makes them with `ctx.fetch`, httpx, requests or urllib. With
    `ordered=False`, a call takes the first reply that is for it, wherever that stands.

    `replies` and `answers` are used in order, and all must be used. An answer is True to approve or to give a
    Stored Input, False to deny, or what the person enters. `stored_inputs` names those that are already held.
    `spec` is the format, by default that of the Action's own `shimpz.toml`.
    """
    __tracebackhide__ = True
    declaration = getattr(run, "__shimpz_action__", None)
    if declaration is None:
        raise TypeError("run_action takes the function that @action(...) marks")
    script, transcript, manifest = Script(replies, answers, ordered), Transcript(), _manifest_of(run)
    operation_id = str(uuid.uuid4())
    held = list(stored_inputs)
    spec = spec or manifest["shimpz"]["spec"]
    responses: list[Frame] = []

    def reply(invocation: Frame, earlier: list[Exchange], owed: str | None, call: Call) -> Frame:
        if owed:
            raise ScriptError(f"Team refuses every call until the Action has obtained {owed}.")
        if replayed := take(earlier, call):
            script.replayed.append(call)
            return replayed.reply
        transcript.exchanges.append(Exchange(call, script.reply_to(call), invocation))
        return transcript.exchanges[-1].reply

    def plans() -> list[Plan]:
        if spec == 1:
            raise ScriptError("plans() needs format 2. Set `spec = 2` in shimpz.toml.")
        return Planner(run, transcript, manifest.get("network", {}).get("reads", ())).plans()

    while True:
        authorized = spec > 1 or any(_is_authorization(response["kind"]) for response in responses)
        invocation = _input_and_files(input, authorized)
        invocation.update(
            format=spec, operation_id=operation_id, stored_inputs=[*held], responses=[*responses]
        )
        owed = None if authorized else next(filter(_is_authorization, declaration.human_requests), None)
        random.setstate(transcript.random_state)
        channel = ScriptedChannel(functools.partial(reply, invocation, [*transcript.exchanges], owed))
        frame = channel.attempt(run, invocation)
        if frame["type"] != "request" or (answer := script.answer_to(frame["request"])) is False:
            break
        request = frame["request"]
        if "stored_input" in request:
            held.append(request["stored_input"])
        else:
            responses.append({k: request[k] for k in ("kind", "ordinal", "fingerprint")} | {"value": answer})
    script.require_used()
    calls = [each.call for each in transcript.exchanges]
    return Outcome(_STATUSES[frame["type"]], frame.get("result"), calls, script.requests, plans)


def _manifest_of(run: Callable[..., object]) -> dict[str, Any]:
    path = Path(inspect.getfile(inspect.unwrap(run))).parent.parent / "shimpz.toml"
    return tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {"shimpz": {"spec": 1}}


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
