"""Lists the shapes of format 2's types, each once for inputs and once for results."""

import json
from collections.abc import Iterator
from decimal import Decimal

from shimpz._types.dump import dump
from shimpz._types.fitting import literal
from shimpz._types.load import INTEGER_KEY
from shimpz._types.models import Model
from shimpz._types.reader import Reader
from shimpz._types.shapes import (
    INTEGER,
    NO_DEFAULT,
    NULL,
    NUMBER,
    STRING,
    Alias,
    Array,
    Choice,
    Field,
    Map,
    Noted,
    Record,
    Scalar,
    Shape,
    Side,
    Tuple,
    Union,
    Unsupported,
    Written,
    noted,
    options,
)

from .places import field_places
from .project import Project
from .report import Json, Place, scalar, shorten

# A generic type can grow without end. The compiler refuses one that is far less deep.
_MAX_DEPTH = 400


class ShapeTable:
    def __init__(self, project: Project) -> None:
        self.nodes: list[Json] = []
        #: Shared, so that a type that many Actions use is listed once.
        self.reader = Reader()
        self._project = project
        self._indexes: dict[tuple[int, Side], int] = {}
        # Never emptied, because a shape's `id` is a key.
        self._listed: list[tuple[Shape, Side, int]] = []
        self._depth = 0

    def field(self, field: Field, side: Side, at: Place | None) -> Json:
        described = {"name": field.key, "optional": field.optional, "type": self.index(field.shape, side)}
        if side == "input" and (default := _default(field)):
            described["default"] = default
        return {**described, "at": at} if at else described

    def index(self, shape: Shape, side: Side) -> int:
        if (id(shape), side) not in self._indexes:
            self._indexes[id(shape), side] = len(self._listed)
            self._listed.append((shape, side, self._depth))
        return self._indexes[id(shape), side]

    def complete(self, limit: int) -> None:
        """Describes what has been listed, and all that it leads to."""
        while len(self.nodes) < len(self._listed):
            shape, side, depth = self._listed[len(self.nodes)]
            self._depth = depth + 1
            is_vast = depth > _MAX_DEPTH or len(self.nodes) > limit
            self.nodes.append(self._node(Unsupported("vast") if is_vast else _plain(shape, side), side))
        self._depth = 0

    def _node(self, shape: Shape, side: Side) -> Json:
        match shape:
            case Scalar(kind):
                return {"kind": kind}
            case Choice(members):
                return {"kind": "choice", "values": [scalar(literal(each)) for each in members]}
            case Array(items):
                return {"kind": "array", "items": self.index(items, side)}
            case Tuple(items, required, rest):
                node = {
                    "kind": "tuple",
                    "items": [self.index(each, side) for each in items],
                    "required": required,
                }
                return {**node, "rest": self.index(rest, side)} if rest else node
            case Union(choices):
                return {"kind": "union", "options": [self.index(each, side) for each in choices]}
            case Map(keys, values):
                node, names = {"kind": "map", "values": self.index(values, side)}, _keys(keys, side)
                return node if names == STRING else {**node, "keys": self.index(names, side)}
            case Noted(inner, description, bounds):
                notes = [description, {shorten(str(name)): scalar(value) for name, value in bounds}]
                return {"kind": "alias", "type": self.index(inner, side), "notes": list(filter(None, notes))}
            case Alias(name, target) if target:
                return {"kind": "alias", "type": self.index(target, side), "notes": [], "name": name}
            case Record(others=None):
                return {"kind": "object", "fields": list(self._fields(shape, side)), "name": shape.name}
            case Record(others=Shape() as others):
                return {
                    "kind": "map",
                    "values": self.index(others, side),
                    "fields": list(self._fields(shape, side)),
                }
            case Unsupported(missing=name) if name in self._project.lost:
                return {"kind": "unsupported", "form": "explained", "detail": ""}
            case Unsupported("note"):
                return {"kind": "alias", "type": self.index(STRING, side), "notes": [None]}
            case Unsupported(form, detail):
                return {"kind": "unsupported", "form": form, "detail": shorten(detail)}
        raise TypeError(f"no node describes a {type(shape).__name__}")

    def _fields(self, record: Record, side: Side) -> Iterator[Json]:
        places = field_places(self._project, record.owner)
        for field in record.fields[side]:
            yield self.field(field, side, places.get(field.name))


def _plain(shape: Shape, side: Side) -> Shape:
    """The same JSON, in a shape that the report has a node for."""
    match shape:
        case Model():
            return _plain(shape.schema(side), side)
        case Written(cls=cls, bounds=bounds):
            text = noted(STRING, None, dict(bounds))
            return Union((NUMBER, text)) if cls is Decimal and side == "input" else text
        case Array(items, cls) if cls in (set, frozenset):
            return noted(Array(items), None, {"uniqueItems": True})
        case Choice(members) if any(literal(each) is None for each in members):
            others = tuple(each for each in members if literal(each) is not None)
            return Union((Choice(others), NULL)) if others else NULL
    return shape


def _keys(shape: Shape, side: Side) -> Shape:
    """In JSON each key is a string."""
    kinds = options(shape)
    if all(isinstance(each, Choice) for each in kinds):
        values = [literal(member) for each in kinds if isinstance(each, Choice) for member in each.members]
        if all(type(value) in (str, int) for value in values):
            return Choice(tuple(dict.fromkeys(map(str, values))))
    match kinds:
        case [Model() as model]:
            return _keys(model.schema(side), side)
        case [Written(bounds=bounds)]:
            return noted(STRING, None, dict(bounds))
        case [Scalar("string") | Unsupported()]:
            return shape
        case [Scalar("any")]:
            return STRING
        case [Scalar("integer")] if not (isinstance(shape, Noted) and shape.bounds):
            return noted(STRING, None, {"pattern": INTEGER_KEY})
    if len(kinds) > 1 and all(each in (STRING, INTEGER) or isinstance(each, Choice) for each in kinds):
        return STRING
    return Unsupported("dictionary")


def _default(field: Field) -> str | None:
    """Python applies a default itself, so one that the contract cannot state is just left out of it."""
    if field.default is NO_DEFAULT:
        return None
    try:
        value = dump(field.shape, field.default)
        text = json.dumps(value, allow_nan=False)
        return text if _is_exact(value, field.default) else None
    except Exception:
        return None


def _is_exact(value: Json, default: object) -> bool:
    """An instance may be written with other members than it is read with."""
    if isinstance(value, dict):
        return isinstance(default, dict) and all(map(_is_exact, value.values(), default.values()))
    if isinstance(value, list):
        return isinstance(default, list | tuple | set | frozenset) and all(map(_is_exact, value, default))
    return value is None or scalar(value) is not None
