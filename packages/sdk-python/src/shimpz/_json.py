import json
import math
from typing import Any


def _unique(members: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(members)
    if len(value) != len(members):
        raise ValueError("the JSON has a duplicate key")
    return value


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError("the JSON has a number that is not finite")
    return number


def strict_loads(text: str | bytes) -> Any:
    """Parses JSON, and refuses duplicate keys, NaN and Infinity."""
    return json.loads(text, object_pairs_hook=_unique, parse_constant=_finite, parse_float=_finite)
