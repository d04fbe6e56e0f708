"""Types that pydantic describes and converts. It is imported only once the Action has done so."""

import importlib
import json
import sys
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .misfit import MisfitError
from .shapes import Json, Shape, Side

_SHOWN_ERRORS = 5


def is_model(hint: object) -> bool:
    hooks = ("__pydantic_validator__", "__get_pydantic_core_schema__")
    return "pydantic" in sys.modules and isinstance(hint, type) and any(hasattr(hint, hook) for hook in hooks)


def is_field(value: object) -> bool:
    """Whether `pydantic.Field(...)` made it."""
    return isinstance(value, getattr(sys.modules.get("pydantic.fields"), "FieldInfo", ()))


@dataclass(frozen=True)
class Model(Shape):
    hint: Any
    _schemas: dict[Side, Shape] = field(default_factory=dict, compare=False)

    def __hash__(self) -> int:
        return hash(self.cls)

    @property
    def cls(self) -> type | None:
        return self.hint if isinstance(self.hint, type) else None

    def schema(self, side: Side) -> Shape:
        """Its JSON, in plain shapes."""
        if side not in self._schemas:
            self._schemas[side] = importlib.import_module("shimpz._types.model_schema").read(self.hint, side)
        return self._schemas[side]

    def from_json(self, value: Json) -> object:
        try:
            # A strict model takes a date as a string only in JSON text.
            text = json.dumps(value)
        except TypeError:
            return self.from_python(value)
        return self._validate(self._core[0].validate_json, text)

    def from_python(self, value: object) -> object:
        if type(value) is self.cls or (
            hasattr(self.cls, "__pydantic_validator__") and isinstance(value, self.hint)
        ):
            return value
        return self._validate(self._core[0].validate_python, value, from_attributes=True)

    def to_json(self, value: object) -> Json:
        try:
            return self._core[1].to_python(value, mode="json", by_alias=True, warnings=False)
        except ValueError as error:
            raise MisfitError(f"cannot be written as JSON ({error})") from error

    @cached_property
    def _core(self) -> tuple[Any, Any]:
        if hasattr(self.cls, "__pydantic_validator__"):
            return self.hint.__pydantic_validator__, self.hint.__pydantic_serializer__
        adapter = sys.modules["pydantic"].TypeAdapter(self.hint)
        return adapter.validator, adapter.serializer

    def _validate(self, validate: Any, value: object, **settings: bool) -> object:
        pydantic = sys.modules["pydantic"]
        # Or a member given by its field's name, not its alias, would be dropped.
        if tuple(map(int, pydantic.VERSION.split(".")[:2])) >= (2, 11):
            settings["by_name"] = True
        try:
            return validate(value, **settings)
        except pydantic.ValidationError as error:
            faults = [
                ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
                for fault in error.errors()[:_SHOWN_ERRORS]
            ]
            raise MisfitError(f"is not valid ({'; '.join(faults)})") from None
