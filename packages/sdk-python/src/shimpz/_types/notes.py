"""What `Annotated` adds to a type: our own descriptions and bounds, annotated-types' and pydantic's."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

from .models import Model, is_field
from .shapes import INTEGER, NULL, NUMBER, STRING, Array, Shape, Unsupported, noted, options

_NUMBER_BOUNDS = {
    "ge": "minimum",
    "le": "maximum",
    "gt": "exclusiveMinimum",
    "lt": "exclusiveMaximum",
    "multiple_of": "multipleOf",
}
_STRING_BOUNDS = {"min_length": "minLength", "max_length": "maxLength", "pattern": "pattern"}
_ARRAY_BOUNDS = {"min_length": "minItems", "max_length": "maxItems"}
_PLAIN_CONSTRAINTS = ("Ge", "Le", "Gt", "Lt", "MultipleOf", "MinLen", "MaxLen", "_PydanticGeneralMetadata")


def annotate(hint: object, shape: Shape, notes: Iterable[Any]) -> Shape:
    """A constraint that a schema can state becomes a bound. Any other leaves the whole type to pydantic."""
    description: str | None = None
    bounds: dict[str, object] = {}
    constraints = []
    for note in _flat(notes):
        if isinstance(note, str):
            description = note
        elif isinstance(note, Mapping):
            bounds |= note
        else:
            constraints.append(note)
    stated = [_as_bounds(constraint, shape) for constraint in constraints]
    if all(stated):
        return noted(
            shape, description, {name: value for each in stated for name, value in each.items()} | bounds
        )
    unknown = next((each for each in constraints if not _is_for_pydantic(each)), None)
    if unknown is not None:
        return Unsupported("note", type(unknown).__name__)
    return noted(Model(Annotated[hint, *constraints]), description, bounds)


def _flat(notes: Iterable[Any]) -> Iterator[Any]:
    for note in notes:
        if is_field(note):
            yield from _flat([*note.metadata, *filter(None, [note.description])])
        elif getattr(note, "__is_annotated_types_grouped_metadata__", False):
            yield from _flat(note)
        else:
            # `typing_extensions.Doc` has it.
            yield getattr(note, "documentation", note)


def _as_bounds(constraint: Any, shape: Shape) -> dict[str, object]:
    """Empty unless they say all that the constraint does."""
    if type(constraint).__name__ not in _PLAIN_CONSTRAINTS:
        return {}
    bounded = [each for each in options(shape) if each != NULL]
    if all(each in (INTEGER, NUMBER) for each in bounded):
        names = _NUMBER_BOUNDS
    elif all(isinstance(each, Array) for each in bounded):
        names = _ARRAY_BOUNDS
    else:
        names = _STRING_BOUNDS if bounded == [STRING] else {}
    members = getattr(constraint, "__dataclass_fields__", None) or vars(constraint)
    given = {name: value for name in members if (value := getattr(constraint, name)) is not None}
    if all(name in names and isinstance(value, str | int | float) for name, value in given.items()):
        return {names[name]: value for name, value in given.items()}
    return {}


def _is_for_pydantic(constraint: object) -> bool:
    theirs = type(constraint).__module__.startswith(("pydantic", "annotated_types"))
    return "pydantic" in sys.modules and (theirs or hasattr(constraint, "__get_pydantic_core_schema__"))
