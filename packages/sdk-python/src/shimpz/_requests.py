"""What an Action asks of a person, and the frames that say so."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from shimpz._text import Text, reference

_MAX_LENGTHS = {"text": 4096, "textarea": 16_000, "password": 1024, "phone": 64}


@dataclass(frozen=True)
class InputOption:
    """One of the values that a person may pick."""

    value: str
    label: Text
    description: Text | None = None


@dataclass(frozen=True)
class InputRequest:
    """A question for a person. A `password` names a Stored Input, whose value the Action never sees."""

    kind: Literal["text", "textarea", "password", "phone", "select", "choice", "choices"]
    title: Text
    description: Text
    label: Text
    placeholder: Text | None = None
    required: bool = True
    min_length: int = 0
    max_length: int | None = None
    options: Sequence[InputOption] = ()
    min_selections: int = 0
    max_selections: int | None = None
    stored_input: str | None = None


def request_members(kind: str, title: Text, description: Text) -> dict[str, Any]:
    return {
        "kind": kind,
        "title": reference(title, "title"),
        "description": reference(description, "description"),
    }


def input_members(request: InputRequest) -> dict[str, Any]:
    if (request.kind == "password") != (request.stored_input is not None):
        raise ValueError('a request of kind "password", and no other, names a stored_input')
    members = request_members(f"input:{request.kind}", request.title, request.description)
    members |= {"label": reference(request.label, "label"), "required": request.required}
    if request.kind in _MAX_LENGTHS:
        return members | _typed_members(request)
    if request.kind in ("select", "choice", "choices"):
        return members | _picked_members(request)
    raise ValueError(f"{request.kind!r} is not a kind of input")


def fingerprint(request: dict[str, Any]) -> str:
    canonical = json.dumps(request, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(canonical.encode()).hexdigest()


def _optional(copy: Text | None, field: str) -> dict[str, Any] | None:
    return None if copy is None else reference(copy, field)


def _typed_members(request: InputRequest) -> dict[str, Any]:
    ceiling = _MAX_LENGTHS[request.kind]
    longest = ceiling if request.max_length is None else request.max_length
    if not 0 <= request.min_length <= longest <= ceiling:
        raise ValueError(f"a {request.kind} input needs 0 <= min_length <= max_length <= {ceiling}")
    members = {
        "placeholder": _optional(request.placeholder, "placeholder"),
        "min_length": request.min_length,
        "max_length": longest,
    }
    return members if request.stored_input is None else members | {"stored_input": request.stored_input}


def _picked_members(request: InputRequest) -> dict[str, Any]:
    values = {option.value for option in request.options}
    if len(values) != len(request.options) or not 2 <= len(values) <= 32:
        raise ValueError("options must be 2 to 32, each with its own value")
    if not all(
        isinstance(value, str) and 0 < len(value) <= 128 and value == value.strip() for value in values
    ):
        raise ValueError("an option's value must be a trimmed string of 1 to 128 characters")
    options = [
        {
            "value": option.value,
            "label": reference(option.label, "an option's label"),
            "description": _optional(option.description, "an option's description"),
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
