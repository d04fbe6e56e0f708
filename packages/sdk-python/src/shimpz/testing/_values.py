"""What a test gives to `run_action`, and what it gets back."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from shimpz._http import FetchErrorCode
from shimpz._json import strict_loads

Answer = bool | str | list[str]
Status = Literal["succeeded", "denied", "stored_input_rejected"]


class ScriptError(AssertionError):
    """The Action and the test's script disagree."""


@dataclass(frozen=True)
class Reply:
    """The call that is expected next, with its `json` or `body`, or the `error` that it raises."""

    method: str
    url: str
    _: KW_ONLY
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    json: Any = None
    body: bytes | str = b""
    error: FetchErrorCode | None = None


@dataclass(frozen=True)
class Upload:
    """The value to give to an input of type `File`."""

    name: str
    content: bytes | str
    media_type: str = "application/octet-stream"


@dataclass(frozen=True)
class Call:
    """A provider call as the Action made it, with header names in lowercase."""

    method: str
    url: str
    headers: dict[str, str]
    body: bytes

    def __str__(self) -> str:
        return f"{self.method} {self.url}"

    def text(self) -> str:
        return self.body.decode()

    def json(self) -> Any:
        return strict_loads(self.body)


@dataclass(frozen=True)
class Request:
    """A human request as a person reads it in English. `options` maps each value to its label."""

    kind: str
    title: str
    description: str
    label: str | None = None
    options: dict[str, str] | None = None
    stored_input: str | None = None


@dataclass(frozen=True)
class Plan:
    """The writes that a person is asked to approve at one time, in their order."""

    writes: list[Call]
    #: What the Action gave to `ctx.describe_plan`.
    notes: list[str]
    #: False if the card says that more may follow.
    complete: bool


@dataclass(frozen=True)
class Outcome:
    """How the operation ended. `result` is JSON, in which a file is its id, or None unless it succeeded."""

    status: Status
    result: Any
    calls: list[Call]
    requests: list[Request]
    _plans: Callable[[], list[Plan]] = field(repr=False, compare=False)

    def plans(self) -> list[Plan]:
        """The plans that a person would approve, in turn. To find them, it runs the Action again."""
        return self._plans()
