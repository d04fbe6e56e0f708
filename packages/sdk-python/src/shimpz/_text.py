"""Copy that a person reads: a reviewed template, and values that cannot carry prose."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any, Literal

_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_DNS_LABEL = r"[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9_])?"
_FORMS = {
    "integer": (re.compile(r"[0-9]+"), "a whole number that is not negative"),
    "domain": (re.compile(rf"{_LABEL}(?:\.{_LABEL})+"), "a lowercase domain such as example.com"),
    "dns_name": (re.compile(rf"{_DNS_LABEL}(?:\.{_DNS_LABEL})*"), "a lowercase DNS name"),
    "identifier": (re.compile(r"[A-Za-z0-9][A-Za-z0-9._:-]*"), "a letter or digit, then those or . _ : -"),
}


@dataclass(frozen=True)
class Param:
    """The value of one placeholder. Make it with `integer`, `domain`, `dns_name` or `identifier`."""

    kind: Literal["integer", "domain", "dns_name", "identifier"]
    value: str | int
    max_length: int

    def __post_init__(self) -> None:
        pattern, form = _FORMS[self.kind]
        of_its_type = type(self.value) is int if self.kind == "integer" else isinstance(self.value, str)
        written = str(self.value)
        if not of_its_type or len(written) > self.max_length or not pattern.fullmatch(written):
            raise ValueError(f"{self.kind}() takes {form}, in at most {self.max_length} characters")


@dataclass(frozen=True)
class Text:
    """A message of the Assistant's catalog. Make it with `text`."""

    template: str
    params: tuple[tuple[str, Param], ...] = ()
    max_length: int | None = None


def text(template: str, /, *, max_length: int | None = None, **params: Param) -> Text:
    """Copy for a human request. The template is a string literal, with `{name}` for each parameter."""
    for name, param in params.items():
        if not isinstance(param, Param):
            raise TypeError(f"wrap the value of {name} in integer(), domain(), dns_name() or identifier()")
    return Text(template, tuple(sorted(params.items())), max_length)


def integer(value: int, *, digits: int) -> Param:
    """A whole number that is not negative."""
    return Param("integer", value, digits)


def domain(value: str, *, max_length: int = 253) -> Param:
    """A lowercase domain of two labels or more."""
    return Param("domain", value, max_length)


def dns_name(value: str, *, max_length: int = 253) -> Param:
    """A lowercase DNS name, which may be a single label and may hold underscores."""
    return Param("dns_name", value, max_length)


def identifier(value: str, *, max_length: int) -> Param:
    """A letter or digit, followed by letters, digits and `._:-`."""
    return Param("identifier", value, max_length)


class Reference(dict[str, Any]):
    """Copy as a frame holds it. The template stays out of the JSON; the test kit renders from it."""

    def __init__(self, copy: Text) -> None:
        super().__init__(
            message=hashlib.sha256(copy.template.encode()).hexdigest(),
            params={name: param.value for name, param in copy.params},
        )
        self.template = copy.template


def reference(copy: object, field: str) -> Reference:
    if not isinstance(copy, Text):
        raise TypeError(f'{field} must be written as text("…"), so that it can be reviewed and translated')
    return Reference(copy)
