"""Plays the provider and the person."""

import base64
import json
from collections import deque
from collections.abc import Sequence
from typing import Any

from shimpz._text import Reference
from shimpz.testing._answers import answer_problem
from shimpz.testing._values import Answer, Call, Reply, Request, ScriptError

Frame = dict[str, Any]


class Script:
    def __init__(self, replies: Sequence[Reply], answers: Sequence[Answer], ordered: bool) -> None:
        self.requests: list[Request] = []
        #: A script may repeat the reply to a call that is replayed, but need not.
        self.replayed: list[Call] = []
        self._replies = list(replies)
        self._answers = deque(answers)
        self._ordered = ordered

    def reply_to(self, call: Call) -> Frame:
        self._drop_repeats(call)
        fitting = (at for at, reply in enumerate(self._replies) if self._ordered or is_for(reply, call))
        if (index := next(fitting, None)) is None:
            raise ScriptError(f"Unexpected call: {call}\nAdd a reply for it.")
        reply = self._replies.pop(index)
        if not is_for(reply, call):
            raise ScriptError(f"Unexpected call: {call}\nThe next reply is for: {reply.method} {reply.url}")
        return reply_frame(reply)

    def answer_to(self, frame: Frame) -> Answer:
        request = _rendered(frame)
        self.requests.append(request)
        named = f'{request.kind} "{request.title}"'
        if not self._answers:
            raise ScriptError(f"Unexpected request: {named}\nAdd an answer for it.")
        answer = self._answers.popleft()
        if answer is not False and (problem := answer_problem(frame, answer)):
            raise ScriptError(f"The request {named} does not take {answer!r}. {problem}")
        return answer

    def require_used(self) -> None:
        self._drop_repeats()
        if self._replies:
            raise ScriptError(f"The Action never called {self._replies[0].method} {self._replies[0].url}")
        if self._answers:
            raise ScriptError(f"The Action never asked for the answer {self._answers[0]!r}.")

    def _drop_repeats(self, *upcoming: Call) -> None:
        calls = [*self.replayed, *upcoming]
        if len(self._replies) >= len(calls) and all(map(is_for, self._replies, calls)):
            del self._replies[: len(self.replayed)]
        self.replayed.clear()


def call_of(frame: Frame) -> Call:
    headers = {name.lower(): value for name, value in frame["headers"]}
    return Call(frame["method"], frame["url"], headers, base64.b64decode(frame.get("body", "")))


def is_for(target: Reply | Call, call: Call) -> bool:
    return (target.method, target.url) == (call.method, call.url)


def as_bytes(content: bytes | str) -> bytes:
    return content.encode() if isinstance(content, str) else content


def reply_frame(reply: Reply) -> Frame:
    if reply.error:
        return {"error": reply.error}
    headers = {name.lower(): value for name, value in reply.headers.items()}
    body = reply.body
    if reply.json is not None:
        headers.setdefault("content-type", "application/json")
        body = json.dumps(reply.json)
    return {"status": reply.status, "headers": headers.items(), "body": base64.b64encode(as_bytes(body))}


def _rendered(frame: Frame) -> Request:
    return Request(
        frame["kind"],
        _render(frame["title"]),
        _render(frame["description"]),
        _render(frame["label"]) if "label" in frame else None,
        {option["value"]: _render(option["label"]) for option in frame.get("options", ())} or None,
        frame.get("stored_input"),
    )


def _render(copy: Reference | str) -> str:
    return copy if isinstance(copy, str) else copy.template.format_map(copy["params"])
