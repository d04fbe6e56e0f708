"""Plays the provider and the person."""

import base64
import json
from collections import deque
from collections.abc import Sequence
from typing import Any

from shimpz._text import Reference
from shimpz.testing._answers import answer_problem
from shimpz.testing._values import Answer, Call, Reply, Request, ScriptError


class Script:
    def __init__(self, replies: Sequence[Reply], answers: Sequence[Answer]) -> None:
        self.calls: list[Call] = []
        self.requests: list[Request] = []
        self._replies = deque(replies)
        self._answers = deque(answers)

    def reply_to(self, frame: dict[str, Any]) -> dict[str, Any]:
        headers = {name.lower(): value for name, value in frame["headers"]}
        call = Call(frame["method"], frame["url"], headers, base64.b64decode(frame.get("body", "")))
        self.calls.append(call)
        unexpected = f"Unexpected call: {call.method} {call.url}"
        if not self._replies:
            raise ScriptError(f"{unexpected}\nAdd a reply for it.")
        reply = self._replies.popleft()
        if (reply.method, reply.url) != (call.method, call.url):
            raise ScriptError(f"{unexpected}\nThe next reply is for: {reply.method} {reply.url}")
        return _reply_frame(reply)

    def answer_to(self, frame: dict[str, Any]) -> Answer:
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
        if self._replies:
            raise ScriptError(f"The Action never called {self._replies[0].method} {self._replies[0].url}")
        if self._answers:
            raise ScriptError(f"The Action never asked for the answer {self._answers[0]!r}.")


def as_bytes(content: bytes | str) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _reply_frame(reply: Reply) -> dict[str, Any]:
    if reply.error:
        return {"error": reply.error}
    headers = {name.lower(): value for name, value in reply.headers.items()}
    body = reply.body
    if reply.json is not None:
        headers.setdefault("content-type", "application/json")
        body = json.dumps(reply.json)
    return {"status": reply.status, "headers": headers.items(), "body": base64.b64encode(as_bytes(body))}


def _rendered(frame: dict[str, Any]) -> Request:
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
