"""Turns a result into JSON of its declared shape, whichever of Python's types the Action used for it."""

import contextlib
import dataclasses
import enum
import json
import re
from collections.abc import Collection, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from shimpz._file import File

from . import fitting
from .load import pick
from .misfit import MisfitError, expected, within
from .models import Model, is_model
from .shapes import ANY, FILE, STRING, Array, Choice, Json, Map, Record, Scalar, Shape, Tuple, Written, bare
from .written import WRITTEN

_NAIVE_TIME = r'"\d{4}-\d\d-\d\dT[\d:.]+"'


def dump(shape: Shape, value: Any) -> Json:
    match shape := bare(shape):
        case Scalar():
            return _scalar(shape, value)
        case Choice():
            return fitting.literal(fitting.chosen(shape, value))
        case Written():
            return _written(shape, value)
        case Array():
            return _array(shape.items, value)
        case Tuple():
            return fitting.each_item(shape, value, dump)
        case Map():
            return _map(shape, _members(value, "a dict"))
        case Record():
            return _record(shape, value)
        case Model():
            return _model(shape, shape.from_python(value))
    return pick(shape, value, dump)


def _plain(value: Any) -> Json:
    """By what the value is."""
    if isinstance(value, enum.Enum):
        return _plain(value.value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, float):
        return fitting.finite(float(value))
    if isinstance(value, str | int):
        return str.__str__(value) if isinstance(value, str) else int(value)
    if isinstance(value, File):
        return value.id
    if written := next((each for cls, each in WRITTEN.items() if isinstance(value, cls)), None):
        return _written(written, value)
    if is_model(type(value)):
        return _model(Model(type(value)), value)
    if isinstance(value, Mapping) or _is_dataclass(value):
        return _map(Map(ANY, ANY), _members(value, "a dict"))
    if isinstance(value, bytes | bytearray | memoryview):
        raise MisfitError("is bytes, which JSON cannot hold; decode them, or use `ctx.create_file`")
    if isinstance(value, Collection | Iterator):
        return _array(ANY, value)
    raise MisfitError(f"is a {type(value).__name__}, which JSON cannot hold; turn it into a dict or a string")


def _scalar(shape: Scalar, value: object) -> Json:
    if shape.cls in (int, float) and isinstance(value, Decimal):
        value = float(value)
    plain = _plain(value)
    try:
        fitting.scalar(STRING if shape is FILE else shape, plain)
    except MisfitError:
        raise expected(
            "None" if shape.kind == "null" else getattr(shape.cls, "__name__", ""), value
        ) from None
    return int(plain) if shape.cls is int else plain


def _written(shape: Written, value: object) -> str:
    if shape.cls is Decimal and type(value) in (int, float):
        value = repr(value)
    if shape.cls is date and isinstance(value, datetime):
        raise MisfitError("must be date, not datetime; call its `.date()`")
    try:
        return shape.show(value if isinstance(value, shape.cls) else fitting.parsed(shape, value))
    except ValueError:
        raise MisfitError(f"is {value}, which JSON cannot hold") from None


def _array(shape: Shape, value: object) -> Json:
    array = [within(index, dump, shape, item) for index, item in enumerate(fitting.items(value))]
    if isinstance(value, set | frozenset):
        with contextlib.suppress(TypeError):
            return sorted(array)
    return array


def _map(shape: Map, members: Mapping[Any, object]) -> Json:
    dumped = {_key(shape.keys, key): within(key, dump, shape.values, each) for key, each in members.items()}
    if len(dumped) < len(members):
        raise MisfitError("has two keys that are the same in JSON, where each key is a string")
    return dumped


def _key(shape: Shape, key: object) -> str:
    # A `dict[str, int]` that counts by number is taken, as `json.dumps` takes it.
    for form in (key, str(key)) if isinstance(key, int) else (key,):
        with contextlib.suppress(MisfitError):
            if type(dumped := dump(shape, form)) in (str, int):
                return str(dumped)
    raise MisfitError(f"has a key of type {type(key).__name__} that its declared keys do not allow in JSON")


def _record(shape: Record, value: Any) -> Json:
    fields = shape.fields["result"]
    if shape.cls and isinstance(value, shape.cls):
        members: Mapping[str, object] = {each.key: getattr(value, each.name) for each in fields}
    else:
        members = _members(value, f"`{shape.name}`")
    return {field.key: each for field, each in fitting.each_member(shape, "result", members, dump)}


def _members(value: Any, wanted: str) -> Mapping[Any, object]:
    if isinstance(value, Mapping):
        return value
    if is_model(type(value)) and isinstance(members := _plain(value), dict):
        return members
    if _is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    raise expected(wanted, value)


def _is_dataclass(value: object) -> bool:
    return dataclasses.is_dataclass(type(value)) and not isinstance(value, File)


def _model(shape: Model, value: object) -> Json:
    dumped = shape.to_json(value)
    try:
        text = json.dumps(dumped, allow_nan=False)
    except ValueError:
        return _plain(dumped)
    # pydantic gives a naive datetime no offset. Its schema, which is slow to get, tells one from a string.
    return dump(shape.schema("result"), dumped) if re.search(_NAIVE_TIME, text) else dumped
