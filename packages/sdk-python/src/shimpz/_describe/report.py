"""The plain values that a report is made of."""

import ast
import math
from typing import Any, TypedDict

Json = Any

_DETAIL_LENGTH = 300
_SAFE_INTEGER = 2**53 - 1


class Place(TypedDict):
    file: str
    line: int


class Finding(TypedDict):
    at: Place
    code: str
    detail: str


def scalar(value: object) -> Json:
    """The value if JSON carries it exactly, and otherwise None, which no rule accepts."""
    if isinstance(value, str | bool):
        return value
    if isinstance(value, int):
        return value if abs(value) <= _SAFE_INTEGER else None
    return value if isinstance(value, float) and math.isfinite(value) else None


def literal(node: ast.AST | None) -> Json:
    """The value of a literal. The parser has already joined adjacent strings."""
    return scalar(node.value) if isinstance(node, ast.Constant) else None


def shorten(detail: str) -> str:
    return detail[:_DETAIL_LENGTH].encode(errors="replace").decode()


def explain(error: BaseException) -> str:
    try:
        reason = str(error)
    except Exception:
        reason = ""
    return shorten(f"{type(error).__name__}: {reason}" if reason else type(error).__name__)
