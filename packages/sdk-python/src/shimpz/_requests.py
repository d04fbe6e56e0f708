"""What an Action asks of a person, and the frames that say so."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from shimpz._text import Text, reference

_MAX_LENGTHS = {"text": 4096, "textarea": 16_000, "password": 1024, "phone": 64}
_MAX_PLAIN_LENGTH = 4000
# By format: the fewest options, the most, and the longest value.
_OPTION_LIMITS = {1: (2, 32, 128), 2: (1, 1000, 1024)}

# Reviewed wording or, in format 2, any string.
Copy = Text | str


@dataclass(frozen=True)
class InputOption:
    """One of the values that a person may pick."""

    value: str
    label: Copy
    description: Copy | None = None


@dataclass(frozen=True)
class InputRequest:
    """A question for a person. A `password` names a Stored Input, whose value the Action never sees."""

    kind: Literal["text", "textarea", "password", "phone", "select", "choice", "choices"]
    title: Copy
    description: Copy
    label: Copy
    placeholder: Copy | None = None
    required: bool = True
    min_length: int = 0
    max_length: int | None = None
    options: Sequence[InputOption] = ()
    min_selections: int = 0
    max_selections: int | None = None
    stored_input: str | None = None


def request_members(kind: str, title: Copy, description: Copy, spec: int) -> dict[str, Any]:
    return {
        "kind": kind,
        "title": _wording(title, "title", spec),
        "description": _wording(description, "description", spec),
    }


def input_members(request: InputRequest, spec: int) -> dict[str, Any]:
    if (request.kind == "password") != (request.stored_input is not None):
        raise ValueError('a request of kind "password", and no other, names a stored_input')
    members = request_members(f"input:{request.kind}", request.title, request.description, spec)
    members |= {"label": _wording(request.label, "label", spec), "required": request.required}
    if request.kind in _MAX_LENGTHS:
        return members | _typed_members(request, spec)
    if request.kind in ("select", "choice", "choices"):
        return members | _picked_members(request, spec)
    raise ValueError(f"{request.kind!r} is not a kind of input")


def fingerprint(request: dict[str, Any]) -> str:
    canonical = json.dumps(request, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(canonical.encode()).hexdigest()


def _wording(copy: Copy, field: str, spec: int) -> dict[str, Any] | str:
    if not isinstance(copy, str) or spec == 1:
        return reference(copy, field)
    if len(copy) > _MAX_PLAIN_LENGTH:
        raise ValueError(f"{field} must have at most {_MAX_PLAIN_LENGTH} characters")
    return copy.encode(errors="replace").decode()


def _optional(copy: Copy | None, field: str, spec: int) -> dict[str, Any] | str | None:
    return None if copy is None else _wording(copy, field, spec)


def _typed_members(request: InputRequest, spec: int) -> dict[str, Any]:
    ceiling = _MAX_LENGTHS[request.kind]
    longest = ceiling if request.max_length is None else request.max_length
    if not 0 <= request.min_length <= longest <= ceiling:
        raise ValueError(f"a {request.kind} input needs 0 <= min_length <= max_length <= {ceiling}")
    members = {
        "placeholder": _optional(request.placeholder, "placeholder", spec),
        "min_length": request.min_length,
        "max_length": longest,
    }
    return members if request.stored_input is None else members | {"stored_input": request.stored_input}


def _picked_members(request: InputRequest, spec: int) -> dict[str, Any]:
    values = {option.value for option in request.options}
    fewest, most, longest = _OPTION_LIMITS[spec]
    if len(values) != len(request.options) or not fewest <= len(values) <= most:
        raise ValueError(f"options must be {fewest} to {most}, each with its own value")
    for value in values:
        if not (
            isinstance(value, str) and 0 < len(value) <= longest and (spec > 1 or value == value.strip())
        ):
            kind = "trimmed string" if spec == 1 else "string"
            raise ValueError(f"an option's value must be a {kind} of 1 to {longest} characters")
    options = [
        {
            "value": option.value,
            "label": _wording(option.label, "an option's label", spec),
            "description": _optional(option.description, "an option's description", spec),
        }
        for option in request.options
    ]
    if request.kind != "choices":
        return {"options": options}
    fewest = max(request.min_selections, 1) if request.required else request.min_selections
    most = len(options) if request.max_selections is None else request.max_selections
    if not 0 <= fewest <= most <= len(options):
        raise ValueError("choices need 0 <= min_selections <= max_selections <= the number of options")
    return {"options": options, "min_selections": fewest, "max_selections": most}
