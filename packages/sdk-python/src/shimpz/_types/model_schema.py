"""Reads the JSON Schema that pydantic gives for a type."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from shimpz._file import File

from .shapes import (
    ANY,
    BOOLEAN,
    FILE,
    INTEGER,
    NO_DEFAULT,
    NULL,
    NUMBER,
    STRING,
    Alias,
    Array,
    Choice,
    Field,
    Json,
    Map,
    Record,
    Shape,
    Side,
    Tuple,
    Union,
    Unsupported,
    noted,
)
from .written import WRITTEN

_SCALARS: dict[object, Shape] = {each.kind: each for each in (STRING, INTEGER, NUMBER, BOOLEAN, NULL)}
_NUMBER_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_BOUNDS = {
    "string": ("minLength", "maxLength", "pattern", "format"),
    "integer": _NUMBER_BOUNDS,
    "number": _NUMBER_BOUNDS,
    "array": ("minItems", "maxItems", "uniqueItems"),
}
_FORMATS = ("date", "time", "duration", "uuid", "email", "uri", "ipv4", "ipv6")
_BEYOND_RE2 = re.compile(r"\(\?(<?[=!]|P=)|\\[1-9Z]")
_SAFE_INTEGER = 2**53 - 1
#: Our own keyword. It holds an index into `_Generator.marks`, since pydantic takes only JSON.
_MARK = "x-shimpz"


class _Generator(GenerateJsonSchema):
    """Keeps what a schema would lose, and marks a type that has no schema, so that its field is blamed."""

    def __init__(self) -> None:
        super().__init__(by_alias=True)
        self.marks: list[Any] = []

    def emit_warning(self, kind: Any, detail: str) -> None:
        """A default that JSON cannot hold is just left out."""

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Json:
        if schema.get("cls") is File:
            return self._mark(FILE)
        return self._mark(Unsupported("other", getattr(schema.get("cls"), "__name__", schema["type"])))

    def model_schema(self, schema: Any) -> Json:
        return super().model_schema(schema) | self._mark(schema["cls"])

    def dataclass_schema(self, schema: Any) -> Json:
        return super().dataclass_schema(schema) | self._mark(schema["cls"])

    def decimal_schema(self, schema: Any) -> Json:
        return self._mark(WRITTEN[Decimal])

    def datetime_schema(self, schema: Any) -> Json:
        # The format `date-time` has an offset.
        return self._mark(STRING if schema.get("tz_constraint") == "naive" else WRITTEN[datetime])

    def _mark(self, mark: object) -> Json:
        if mark not in self.marks:
            self.marks.append(mark)
        return {_MARK: self.marks.index(mark)}


def read(hint: Any, side: Side) -> Shape:
    generator = _Generator()
    try:
        if hasattr(hint, "model_rebuild"):
            hint.model_rebuild()
        core = TypeAdapter(hint).core_schema
        schema = generator.generate(core, "validation" if side == "input" else "serialization")
    except Exception as error:
        return Unsupported("unresolved", str(error).partition("\n")[0], getattr(error, "name", None))
    return _Reader(schema.get("$defs", {}), generator.marks).shape(schema, root=hasattr(hint, "model_fields"))


class _Reader:
    def __init__(self, definitions: dict[str, Json], marks: list[Any]) -> None:
        self._definitions = definitions
        self._marks = marks
        self._aliases: dict[str, Alias] = {}

    def shape(self, schema: Json, *, root: bool = False) -> Shape:
        """A root's description is its class's docstring, which is for those who read the code."""
        if not isinstance(schema, dict):
            return ANY
        shape = self._plain(schema)
        bounded = isinstance(shape, Array) or shape in _SCALARS.values()
        return noted(shape, None if root else schema.get("description"), _bounds(schema) if bounded else {})

    def _plain(self, schema: dict[str, Json]) -> Shape:
        kind = schema.get("type")
        mark = self._marks[schema[_MARK]] if _MARK in schema else None
        if isinstance(mark, Shape):
            return mark
        if "$ref" in schema:
            return self._alias(schema["$ref"].rpartition("/")[2])
        if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf", [])[:1]:
            return Union(tuple(map(self.shape, choices)))
        if "enum" in schema or "const" in schema:
            return Choice(tuple(schema.get("enum", [schema.get("const")])))
        if isinstance(kind, list):
            return Union(tuple(self.shape({**schema, "type": each}, root=True) for each in kind))
        if kind == "array":
            return self._array(schema)
        if kind == "object":
            return self._object(schema, mark)
        if schema.get("format") == "binary":
            return Unsupported("other", "bytes")
        return _SCALARS.get(kind, ANY)

    def _alias(self, name: str) -> Shape:
        if name not in self._aliases:
            alias = self._aliases[name] = Alias(name)
            alias.target = self.shape(self._definitions[name], root=True)
        return self._aliases[name]

    def _array(self, schema: dict[str, Json]) -> Shape:
        rest = self.shape(schema.get("items"))
        if "prefixItems" not in schema:
            return Array(rest)
        items = tuple(map(self.shape, schema["prefixItems"]))
        return Tuple(items, schema.get("minItems", 0), None if schema.get("maxItems") == len(items) else rest)

    def _object(self, schema: dict[str, Json], owner: type | None) -> Shape:
        others = schema.get("additionalProperties")
        if "properties" in schema:
            name = schema.get("title", "Model")
            return Record(
                name,
                lambda: self._fields(schema, owner),
                owner,
                others=self.shape(others) if others else None,
            )
        keys = schema.get("propertyNames", {})
        for pattern, values in schema.get("patternProperties", {}).items():
            keys, others = {**keys, "pattern": pattern}, values
        return Map(self.shape({"type": "string", **keys}), self.shape(others))

    def _fields(self, schema: dict[str, Json], owner: type | None) -> list[Field]:
        names = {
            alias: name
            for name, info in getattr(owner, "model_fields", {}).items()
            for alias in (info.validation_alias, info.serialization_alias)
            if isinstance(alias, str)
        }
        required = schema.get("required", ())
        return [
            Field(
                names.get(key, key),
                key,
                self.shape(member),
                key not in required,
                member.get("default", NO_DEFAULT),
            )
            for key, member in schema["properties"].items()
        ]


def _bounds(schema: dict[str, Json]) -> dict[str, object]:
    """Those that a contract can hold. pydantic enforces the rest."""
    bounds = {name: schema[name] for name in _BOUNDS.get(schema["type"], ()) if name in schema}
    format = re.sub(r"^uuid\d$", "uuid", bounds.pop("format", ""))
    if format in _FORMATS:
        bounds["format"] = format
    if _BEYOND_RE2.search(bounds.get("pattern", "")):
        del bounds["pattern"]
    return {
        name: value for name, value in bounds.items() if isinstance(value, str) or abs(value) <= _SAFE_INTEGER
    }
