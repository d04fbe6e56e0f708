from collections import deque
from typing import Any, Literal, NoReturn

from shimpz._action import Declaration
from shimpz._channel import Channel
from shimpz._file import File, new_file
from shimpz._http import Headers, Response, fetch_frame, read_reply
from shimpz._requests import Copy, InputRequest, fingerprint, input_members, request_members

# In format 2, Team counts the calls.
_MAX_FETCHES = 16
_MAX_BODY_BYTES = {1: 256 * 1024, 2: 16 * 1024 * 1024}
_MAX_NOTE_LENGTH = 8000
_MAX_REQUESTS = 8
_MAX_SECRETS = 64
_MAX_SECRET_LENGTH = 16_384


class ReplayError(Exception):
    """The Action did not ask for what it asked before, so the person's answers do not apply."""


class Context:
    """An Action's only way out: provider calls and requests to a person.

    A request with no answer yet ends the process on the spot. Nothing is raised, so no handler can swallow it
    and no `finally` block runs. Once the person has answered, the Action runs again from the start.
    """

    def __init__(self, channel: Channel, invocation: dict[str, Any], declaration: Declaration) -> None:
        self._channel = channel
        self._declaration = declaration
        self._format: int = invocation["format"]
        self._operation_id: str = invocation["operation_id"]
        self._held = set(invocation["stored_inputs"])
        self._resolved: set[str] = set()
        self._answers = deque(invocation.get("responses", ()))
        self._ordinal = 0
        self._fetches = 0

    @property
    def operation_id(self) -> str:
        """The same in every attempt of one operation."""
        return self._operation_id

    async def fetch(
        self,
        method: str,
        url: str,
        *,
        headers: Headers = (),
        body: bytes | str | None = None,
        timeout_ms: int | None = None,
    ) -> Response:
        """Has Team make an HTTPS call. Team adds the credentials, and holds a write until it is approved."""
        frame = fetch_frame(method, url, headers, body, timeout_ms, _MAX_BODY_BYTES[self._format])
        if self._format == 1:
            if self._fetches == _MAX_FETCHES:
                raise RuntimeError(f"an attempt makes at most {_MAX_FETCHES} provider calls")
            self._require_answers_used()
        self._fetches += 1
        return read_reply(await self._channel.exchange(frame))

    def describe_plan(self, text: str) -> None:
        """Adds a line to the plan that a person reads, marked as the Action's own words."""
        line = text[:_MAX_NOTE_LENGTH].encode(errors="replace").decode()
        self._channel.send({"type": "describe", "text": line})

    def create_file(self, name: str, content: bytes | str) -> File:
        """A file for the result to hold, of at most 8 MiB. The agent gets its id, and can download it."""
        if self._format == 1:
            raise RuntimeError("a result holds files only in format 2")
        file, frame = new_file(
            self._operation_id, name, content.encode() if isinstance(content, str) else content
        )
        self._channel.send(frame)
        return file

    def request_approval(self, *, title: Copy, description: Copy) -> None:
        """Returns once a person has approved."""
        self._ask(request_members("approval", title, description, self._format))

    def request_auth(
        self, authentication: Literal["password", "totp", "passkey"], *, title: Copy, description: Copy
    ) -> None:
        """Returns once a person has approved and has proved who they are."""
        self._ask(request_members(f"auth:{authentication}", title, description, self._format))

    def request_input(self, request: InputRequest) -> Any:
        """A person's answer: a string, a list of strings for `choices`, or None for a Stored Input."""
        if request.stored_input is not None:
            self.request_stored_inputs(request)
            return None
        return self._ask(input_members(request, self._format))

    def request_stored_inputs(self, *requests: InputRequest) -> None:
        """Returns once Team holds all of these Stored Inputs."""
        wanted = [input_members(request, self._format) for request in requests]
        for members in wanted:
            self._require_declared(members["kind"])
            if members.get("stored_input") not in self._declaration.stored_inputs:
                raise ValueError("each request must name one of the Action's stored_inputs")
        for members in wanted:
            if members["stored_input"] not in self._held:
                self._channel.end({"type": "request", "request": self._next_request(members)})
            self._resolved.add(members["stored_input"])

    def reject_stored_input(self, stored_input: str) -> NoReturn:
        """Ends the attempt, reporting that the provider refused this Stored Input's value."""
        if stored_input not in self._resolved:
            raise ValueError("only a Stored Input that this attempt has requested can be rejected")
        self._channel.end({"type": "stored_input_rejected", "stored_input": stored_input})

    def register_secret(self, value: str) -> None:
        """Keeps a value out of this attempt's failure message and traceback."""
        if not isinstance(value, str) or not 0 < len(value) <= _MAX_SECRET_LENGTH:
            raise ValueError(f"a secret must be a string of 1 to {_MAX_SECRET_LENGTH} characters")
        if len(self._channel.secrets | {value}) > _MAX_SECRETS:
            raise ValueError(f"an attempt registers at most {_MAX_SECRETS} secrets")
        self._channel.secrets.add(value)

    def _ask(self, members: dict[str, Any]) -> Any:
        self._require_declared(members["kind"])
        request = self._next_request(members)
        if not self._answers:
            self._channel.end({"type": "request", "request": request})
        answer = self._answers.popleft()
        if any(answer[member] != request[member] for member in ("kind", "ordinal", "fingerprint")):
            self._channel.fail(ReplayError(f"request {self._ordinal + 1} is not the one that was answered"))
        self._ordinal += 1
        return answer["value"]

    def _next_request(self, members: dict[str, Any]) -> dict[str, Any]:
        if self._format == 1 and self._fetches:
            raise RuntimeError("every human request must come before the first provider call")
        if self._ordinal == _MAX_REQUESTS:
            raise RuntimeError(f"an operation makes at most {_MAX_REQUESTS} human requests")
        request = members | {"ordinal": self._ordinal}
        return request | {"fingerprint": fingerprint(request)}

    def _require_declared(self, kind: str) -> None:
        if kind not in self._declaration.human_requests:
            raise ValueError(f'add "{kind}" to human_requests in @action(...)')

    def _require_answers_used(self) -> None:
        if self._answers:
            self._channel.fail(ReplayError("the Action no longer makes a request that was answered"))
