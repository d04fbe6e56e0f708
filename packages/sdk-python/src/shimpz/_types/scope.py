"""Where an annotation is written, which says what its names and type variables stand for."""

import contextlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ForwardRef, get_args, is_typeddict

from .shapes import Shape


@dataclass(frozen=True)
class Scope:
    names: dict[str, Any]
    #: Those of the class that it is written in.
    nearer: Mapping[str, Any] = field(default_factory=dict)
    variables: Mapping[object, Shape] = field(default_factory=dict)
    #: The type that it is an argument of.
    enclosing: object = None

    def of(self, definition: Any, variables: Mapping[object, Shape]) -> "Scope":
        """The scope within a class or a `type` statement."""
        inner = {
            name: value
            for name, value in getattr(definition, "__dict__", {}).items()
            if isinstance(value, type)
        }
        parameters = {each.__name__: each for each in getattr(definition, "__type_params__", ())}
        nearer = {definition.__name__: definition, **inner, **parameters}
        return Scope(self._module(definition.__module__), nearer, variables)

    def at(self, hint: object) -> "Scope":
        """An inherited field of a TypedDict remembers its module."""
        return (
            replace(self, names=self._module(hint.__forward_module__))
            if isinstance(hint, ForwardRef)
            else self
        )

    def evaluate(self, text: str) -> Any:
        try:
            return eval(text, self.names, self.nearer)
        except NameError:
            # An alias forgets its module, so a name quoted in it may be one that only that module has.
            for name, module in list(sys.modules.items()) if self.enclosing else ():
                if name.startswith("lib.") and _holds(vars(module), self.enclosing):
                    with contextlib.suppress(NameError):
                        return eval(text, vars(module), self.nearer)
            raise

    def _module(self, name: str | None) -> dict[str, Any]:
        return vars(sys.modules[name]) if name in sys.modules else self.names


def _holds(names: dict[str, Any], hint: object) -> bool:
    held = list(names.values())
    held += [field for each in held if is_typeddict(each) for field in each.__annotations__.values()]
    for each in held:
        held += get_args(each)
    return any(each is hint for each in held)


def quoted(hint: object) -> str | None:
    text = hint.__forward_arg__ if isinstance(hint, ForwardRef) else hint
    return text if isinstance(text, str) else None
