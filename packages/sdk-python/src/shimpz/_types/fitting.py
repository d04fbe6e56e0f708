"""The checks that a value meets in both directions."""

import enum
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, TypeVar

from .misfit import MisfitError, expected, within
from .shapes import Choice, Field, Record, Scalar, Shape, Side, Tuple, Unsupported, Written, bare

_Value = TypeVar("_Value")
_SHOWN_CHOICES = 20


def scalar(shape: Scalar, value: object) -> object:
    if shape.cls is float and type(value) is int:
        return float(value)
    if shape.cls is int and type(value) is float and value.is_integer():
        return int(value)
    if shape.cls is None or type(value) is shape.cls:
        return value
    raise expected("None" if shape.kind == "null" else shape.cls.__name__, value)


def finite(value: float) -> float:
    if not math.isfinite(value):
        raise MisfitError(f"is {value}, which JSON cannot hold")
    return value


def literal(member: object) -> object:
    return member.value if isinstance(member, enum.Enum) else member


def chosen(shape: Choice, value: object) -> object:
    given = literal(value)
    for member in shape.members:
        # To Python, True equals 1.
        if literal(member) == given and isinstance(literal(member), bool) == isinstance(given, bool):
            return member
    raise MisfitError(
        f"must be one of {', '.join(repr(literal(each)) for each in shape.members[:_SHOWN_CHOICES])}"
    )


def parsed(shape: Written, value: object) -> object:
    wanted = f"{shape.cls.__name__}, or text such as {shape.example}"
    if not isinstance(value, str):
        raise expected(wanted, value)
    try:
        return shape.parse(value)
    except (ValueError, ArithmeticError):
        raise MisfitError(f"must be {wanted}") from None


def items(value: object) -> Collection[Any]:
    if isinstance(value, Iterator):
        raise MisfitError("is an iterator, which can be read only once; put `list(...)` around it")
    if not isinstance(value, Collection) or isinstance(value, str | bytes | bytearray | Mapping):
        raise expected("a list", value)
    return value


def each_item(shape: Tuple, value: object, convert: Callable[[Shape, Any], _Value]) -> list[_Value]:
    given = items(value)
    shapes = [*shape.items, *([shape.rest] * len(given) if shape.rest else [])]
    if not shape.required <= len(given) <= len(shapes):
        raise MisfitError(f"must have {len(shape.items)} items, not {len(given)}")
    return [within(index, convert, shapes[index], item) for index, item in enumerate(given)]


def each_member(
    shape: Record, side: Side, members: Mapping[str, Any], convert: Callable[[Shape, Any], _Value]
) -> Iterator[tuple[Field, _Value]]:
    fields = {each.key: each for each in shape.fields[side]}
    for key in members:
        if key not in fields:
            if not shape.others:
                raise MisfitError(f"has `{key}`, which `{shape.name}` does not declare")
            fields[key] = Field(key, key, shape.others)
    if absent := next(
        (key for key, each in fields.items() if not each.optional and key not in members), None
    ):
        raise MisfitError(f"lacks `{absent}`, which `{shape.name}` requires")
    # Tags first. Or each option of a recursive union would convert all that is below it before it failed.
    for key, each in fields.items():
        if key in members and isinstance(bare(each.shape), Choice):
            within(key, convert, each.shape, members[key])
    return (
        (each, within(key, convert, each.shape, members[key]))
        for key, each in fields.items()
        if key in members
    )


def unusable(shape: Shape) -> TypeError:
    """Only a test can get this far with such a type."""
    detail = shape.detail if isinstance(shape, Unsupported) else "a type that is only itself"
    return TypeError(
        f"the Action has a type that JSON cannot carry ({detail}); `tokenward check` names its line"
    )
