"""Turns an input's JSON into the Action's own types. A test may also give their instances."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from . import fitting
from .misfit import MisfitError, expected, within
from .models import Model
from .shapes import NULL, Array, Choice, Map, Record, Scalar, Shape, Tuple, Written, bare, options

INTEGER_KEY = r"^(0|-?[1-9][0-9]*)$"


def load(shape: Shape, value: Any) -> Any:
    match shape := bare(shape):
        case Scalar():
            return fitting.scalar(shape, value)
        case Choice():
            return fitting.chosen(shape, value)
        case Written() | Record() if shape.cls and isinstance(value, shape.cls):
            return value
        case Written():
            is_number = shape.cls is Decimal and type(value) in (int, float)
            return fitting.parsed(shape, repr(value) if is_number else value)
        case Array():
            given = enumerate(fitting.items(value))
            return shape.cls(within(index, load, shape.items, item) for index, item in given)
        case Tuple():
            return tuple(fitting.each_item(shape, value, load))
        case Map():
            return _map(shape, value)
        case Record():
            return _record(shape, value)
        case Model():
            return shape.from_json(value)
    return pick(shape, value, load)


def pick(union: Shape, value: object, convert: Callable[[Shape, Any], Any]) -> Any:
    """Converts by the option of the value's own class, or else by the first that fits."""
    choices = options(union)
    if choices == [union]:
        raise fitting.unusable(union)
    if value is not None and choices != [NULL]:
        choices = [each for each in choices if each != NULL]
    misfits = []
    for option in sorted(choices, key=lambda each: _rank(each, value)) if len(choices) > 1 else choices:
        try:
            return convert(option, value)
        except MisfitError as misfit:
            misfits.append(misfit)
    # The option that got furthest is the likeliest to be meant.
    furthest = max(misfits, key=lambda misfit: len(misfit.path))
    if furthest.path or len(misfits) == 1:
        raise furthest
    raise MisfitError(f"fits no member of its union: it {', or it '.join(dict.fromkeys(map(str, misfits)))}")


def _rank(option: Shape, value: object) -> int:
    # A string, a list or a dict may be the JSON of another option.
    if type(value) is option.cls and option.cls not in (str, list, dict):
        return 0
    if isinstance(option, Model):
        # A model drops the members that it does not know, so it would take another's JSON.
        try:
            load(option.schema("input"), value)
        except MisfitError:
            return 2
    return 1


def _map(shape: Map, value: object) -> object:
    if not isinstance(value, Mapping):
        raise expected("a dict", value)
    members = {
        within(key, _key, shape.keys, key): within(key, load, shape.values, each)
        for key, each in value.items()
    }
    return shape.cls(members)


def _key(shape: Shape, key: object) -> object:
    try:
        return load(shape, key)
    except MisfitError:
        if isinstance(key, str) and re.fullmatch(INTEGER_KEY, key):
            return load(shape, int(key))
        raise


def _record(shape: Record, value: object) -> object:
    make: Any = shape.cls or dict
    if not isinstance(value, Mapping):
        raise expected(f"a dict for `{shape.name}`", value)
    return make(**{field.name: each for field, each in fitting.each_member(shape, "input", value, load)})
