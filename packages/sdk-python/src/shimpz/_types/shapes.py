"""What a type means in JSON."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import NoneType
from typing import Any, Literal

from shimpz._file import File

Json = Any
Side = Literal["input", "result"]
Bounds = tuple[tuple[str, object], ...]

NO_DEFAULT: Any = object()


class Shape:
    """Equal shapes mean the same, which is how a generic type that contains itself is recognised."""

    #: The class of its values in Python, if they have one.
    cls: Any


@dataclass(frozen=True)
class Scalar(Shape):
    kind: Literal["string", "integer", "number", "boolean", "null", "file", "any"]
    cls: type | None


STRING = Scalar("string", str)
INTEGER = Scalar("integer", int)
NUMBER = Scalar("number", float)
BOOLEAN = Scalar("boolean", bool)
NULL = Scalar("null", NoneType)
FILE = Scalar("file", File)
ANY = Scalar("any", None)


@dataclass(frozen=True)
class Written(Shape):
    """A value that JSON carries as a string, such as a date."""

    cls: type
    example: str
    bounds: Bounds
    #: Raises ValueError.
    parse: Callable[[str], object]
    show: Callable[[Any], str] = str


@dataclass(frozen=True)
class Choice(Shape):
    """Literals, or members of an Enum."""

    members: tuple[object, ...]
    cls: type | None = None


@dataclass(frozen=True)
class Array(Shape):
    items: Shape
    cls: type = list


@dataclass(frozen=True)
class Tuple(Shape):
    items: tuple[Shape, ...]
    required: int
    rest: Shape | None = None
    cls = tuple


@dataclass(frozen=True)
class Map(Shape):
    keys: Shape
    values: Shape
    cls: type = dict


@dataclass(frozen=True)
class Union(Shape):
    options: tuple[Shape, ...]
    cls = None


@dataclass(frozen=True)
class Noted(Shape):
    """A shape with a description and bounds, which the Controller enforces."""

    shape: Shape
    description: str | None
    bounds: Bounds
    cls = None


@dataclass(frozen=True)
class Unsupported(Shape):
    #: As `@tokenward/compiler` names them.
    form: str
    detail: str = ""
    #: The name that could not be found, if that is the cause.
    missing: str | None = None
    cls = None


@dataclass(eq=False)
class Alias(Shape):
    """Has no target while that is being read, as it may lead back here."""

    name: str
    target: Shape | None = None
    cls = None


@dataclass(frozen=True)
class Field:
    name: str
    #: Its name in JSON.
    key: str
    shape: Shape
    optional: bool = False
    default: object = NO_DEFAULT
    is_input: bool = True


@dataclass(eq=False)
class Record(Shape):
    """Named fields. They are read at first need, as they may lead back here."""

    name: str
    read: Callable[[], list[Field]] = field(repr=False)
    #: Where the fields are written.
    owner: type | None = None
    cls: type | None = None
    #: The shape of the members that it does not name, if it takes any.
    others: Shape | None = None

    @cached_property
    def fields(self) -> dict[Side, list[Field]]:
        found = self.read()
        # An instance has every field.
        whole = [replace(each, optional=False) for each in found] if self.cls else found
        return {"input": [each for each in found if each.is_input], "result": whole}


def bare(shape: Shape) -> Shape:
    """Without its notes and aliases."""
    seen: list[Shape] = []
    while isinstance(shape, Noted | Alias) and shape not in seen:
        seen.append(shape)
        shape = shape.shape if isinstance(shape, Noted) else shape.target or shape
    return shape


def options(shape: Shape) -> list[Shape]:
    """The bare shapes that a value may have, through unions within unions."""
    found = [bare(shape)]
    for each in found:
        if isinstance(each, Union):
            found += [option for option in map(bare, each.options) if option not in found]
    return [each for each in found if not isinstance(each, Union)]


def noted(shape: Shape, description: str | None, bounds: Mapping[str, object]) -> Shape:
    if description is None and not bounds:
        return shape
    plain = (
        (name, value if isinstance(value, str | int | float) else None) for name, value in bounds.items()
    )
    return Noted(shape, description, tuple(plain))
