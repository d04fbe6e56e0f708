"""What an Action declares. Nothing is checked here: the compiler holds the rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

VerificationOutcome = Literal["occurred", "not_occurred", "inconclusive"]
RequestKind = Literal[
    "approval",
    "auth:password",
    "auth:totp",
    "auth:passkey",
    "input:text",
    "input:textarea",
    "input:password",
    "input:phone",
    "input:select",
    "input:choice",
    "input:choices",
]

_Run = TypeVar("_Run", bound=Callable[..., Any])


@dataclass(frozen=True)
class Binding:
    """Where one of a verifier's inputs comes from."""

    source: Literal["input", "operation_id"]
    pointer: str | None = None


def from_input(pointer: str) -> Binding:
    """The value at a JSON pointer into the original input."""
    return Binding("input", pointer)


def from_operation_id() -> Binding:
    """The id of the operation that is being verified."""
    return Binding("operation_id")


@dataclass(frozen=True)
class Verifier:
    """A read-only Action that tells if a write occurred. `outcome` and `result` point into its result."""

    action: str
    inputs: Mapping[str, Binding]
    outcome: str
    result: str


@dataclass(frozen=True)
class Idempotency:
    """How one allowed host honours `ctx.operation_id` as a key."""

    provider: str
    key_location: Literal["header", "query", "body"]
    key_name: str
    scope: Literal["account", "endpoint"]
    retention_seconds: int
    same_payload_required: bool


@dataclass(frozen=True)
class Mutating:
    """The effect of an Action that writes, with the means to settle a write whose outcome is unknown."""

    verifier: Verifier | None = None
    idempotency: Idempotency | None = None


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What an attempt may take in format 2, in place of 200 calls, 10 s of its own code and 120 s in all."""

    calls: int | None = None
    cpu_seconds: int | None = None
    seconds: int | None = None


@dataclass(frozen=True)
class Declaration:
    description: str
    integrations: Sequence[str]
    stored_inputs: Sequence[str]
    human_requests: Sequence[str]
    effect: Literal["read_only", "mutating"] | Mutating
    limits: Limits | None


def action(
    *,
    description: str,
    integrations: Sequence[str] = (),
    stored_inputs: Sequence[str] = (),
    human_requests: Sequence[RequestKind] = (),
    effect: Literal["read_only", "mutating"] | Mutating = "mutating",
    limits: Limits | None = None,
) -> Callable[[_Run], _Run]:
    """Marks the function `run` as its file's Action. In format 1 it must be asynchronous."""
    declaration = Declaration(description, integrations, stored_inputs, human_requests, effect, limits)

    def declare(run: _Run) -> _Run:
        run.__shimpz_action__ = declaration  # type: ignore[attr-defined]
        return run

    return declare
