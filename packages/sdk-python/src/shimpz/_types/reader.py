"""Reads annotations into shapes. What cannot be read becomes `Unsupported`, and nothing is raised."""

import collections
import dataclasses
import enum
import inspect
import sys
import types
import typing
from collections import abc
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from shimpz._context import Context

from .models import Model, is_model
from .notes import annotate
from .scope import Scope, quoted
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
    Map,
    Record,
    Shape,
    Tuple,
    Union,
    Unsupported,
)
from .written import WRITTEN

CONTEXT = Unsupported("context")

_SIMPLE: dict[object, Shape] = {
    **{each.cls: each for each in (STRING, INTEGER, NUMBER, BOOLEAN, NULL, FILE, *WRITTEN.values())},
    **dict.fromkeys((bytes, bytearray, memoryview), Unsupported("other", "bytes")),
    None: NULL,
    Any: ANY,
    object: ANY,
    typing.LiteralString: STRING,
    Context: CONTEXT,
}
# By the declared class, the one that an input becomes.
_ARRAYS: dict[object, type] = {
    **{cls: cls for cls in (list, tuple, set, frozenset)},
    **dict.fromkeys((abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable), list),
    **dict.fromkeys((abc.Set, abc.MutableSet), set),
}
_MAPS: dict[object, type] = {
    **{cls: cls for cls in (dict, collections.Counter, collections.OrderedDict)},
    **dict.fromkeys((abc.Mapping, abc.MutableMapping), dict),
}
# By name, as `typing_extensions` has its own.
_QUALIFIERS = ("Required", "NotRequired", "ReadOnly", "Final", "ClassVar")


class Reader:
    def __init__(self) -> None:
        self._named: dict[object, Shape] = {}

    def read(self, hint: Any, scope: Scope) -> Shape:
        try:
            return self._read(hint, scope)
        except Exception as error:
            return Unsupported("unresolved", f"{type(error).__name__}: {error}", getattr(error, "name", None))

    def _read(self, hint: Any, scope: Scope) -> Shape:
        origin, arguments = get_origin(hint), get_args(hint)
        base = origin or hint
        if text := quoted(hint):
            scope = scope.at(hint)
            key = (id(scope.names), text, *scope.nearer.values(), *scope.variables.items())
            return self._alias(key, text, scope.evaluate(text), scope)
        scope = dataclasses.replace(scope, enclosing=hint)
        if origin is Annotated:
            return annotate(arguments[0], self.read(arguments[0], scope), arguments[1:])
        if origin is Literal:
            return Choice(arguments)
        if origin in (typing.Union, types.UnionType):
            return Union(tuple(self.read(each, scope) for each in arguments))
        if isinstance(hint, TypeVar):
            return scope.variables.get(hint) or self.read(hint.__bound__ or Any, scope)
        if isinstance(hint, typing.NewType):
            return self.read(hint.__supertype__, scope.of(hint, {}))
        if type(base).__name__ == "TypeAliasType":
            inner = self._within(hint, scope)
            return self._alias((base, *inner.variables.values()), base.__name__, base.__value__, inner)
        if _qualifier(hint):
            return Unsupported("presence", f"{base.__name__}[...]")
        if not isinstance(base, abc.Hashable):
            return Unsupported("other", f"{type(base).__name__}(...)")
        return _SIMPLE.get(base) or self._container(hint, scope) or self._class(hint, scope)

    def _alias(self, key: object, name: str, target: object, scope: Scope) -> Shape:
        if key not in self._named:
            alias = self._named[key] = Alias(name)
            alias.target = self.read(target, scope)
        return self._named[key]

    def _container(self, hint: Any, scope: Scope) -> Shape | None:
        base, arguments = get_origin(hint) or hint, get_args(hint)
        if base not in _ARRAYS and base not in _MAPS:
            return None
        shapes = [self.read(each, scope) for each in arguments if each is not ...]
        if base is tuple and hasattr(hint, "__args__") and ... not in arguments:
            if any(getattr(each, "__unpacked__", False) for each in arguments):
                return Unsupported("other", "tuple[..., *tuple[...]]")
            return Tuple(tuple(shapes), len(shapes))
        if base in _ARRAYS:
            [items] = shapes or [ANY]
            return Array(items, _ARRAYS[base])
        keys, values = [*(shapes or [ANY]), INTEGER] if base is collections.Counter else shapes or [ANY, ANY]
        return Map(keys, values, _MAPS[base])

    def _class(self, hint: Any, scope: Scope) -> Shape:
        cls = get_origin(hint) or hint
        if isinstance(cls, enum.EnumType):
            return Choice(tuple(cls), cls)
        if is_model(cls):
            return self._named.setdefault(hint, Model(hint))
        is_tuple = isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")
        if not (isinstance(cls, type) and (is_tuple or _is_typed_dict(cls) or dataclasses.is_dataclass(cls))):
            return Unsupported("other", str(getattr(cls, "__name__", f"{type(cls).__name__}(...)")))
        inner = self._within(hint, scope)
        made = None if _is_typed_dict(cls) else cls
        record = Record(cls.__name__, lambda: list(self._fields(cls, inner)), cls, made)
        return self._named.setdefault((cls, *inner.variables.values()), record)

    def _within(self, hint: Any, scope: Scope) -> Scope:
        """The scope within a definition, with the type arguments that `hint` gives it."""
        base = get_origin(hint) or hint
        given = (self.read(each, scope) for each in get_args(hint))
        return scope.of(base, dict(zip(getattr(base, "__parameters__", ()), given, strict=False)))

    def _written(self, cls: Any, scope: Scope) -> dict[str, tuple[object, Scope]]:
        """Each annotation of a class and its bases, with the scope that it is written in."""
        written: dict[str, tuple[object, Scope]] = {}
        for base in reversed(vars(cls).get("__orig_bases__", cls.__bases__)):
            if isinstance(origin := get_origin(base) or base, type) and origin is not typing.Generic:
                written |= self._written(origin, self._within(base, scope))
        for name, hint in _annotations(cls).items():
            # A TypedDict repeats its bases' annotations.
            if not (_is_typed_dict(cls) and name in written and written[name][0] is hint):
                written[name] = hint, scope
        return written

    def _fields(self, cls: Any, scope: Scope) -> Iterator[Field]:
        written = self._written(cls, scope)
        if dataclasses.is_dataclass(cls):
            yield from self._dataclass_fields(cls, written)
            return
        for name in written if _is_typed_dict(cls) else cls._fields:
            shape, qualifiers = self.member(*written.get(name, (Any, scope)))
            if _is_typed_dict(cls):
                # With future annotations, `__optional_keys__` knows of `total` but not of the qualifiers.
                by_total = name in cls.__optional_keys__ and "Required" not in qualifiers
                yield Field(name, name, shape, by_total or "NotRequired" in qualifiers)
            else:
                yield Field(
                    name, name, shape, name in cls._field_defaults, cls._field_defaults.get(name, NO_DEFAULT)
                )

    def _dataclass_fields(self, cls: Any, written: Mapping[str, tuple[object, Scope]]) -> Iterator[Field]:
        for name, (hint, scope) in written.items():
            if "InitVar" in self.member(hint, scope)[1]:
                yield Field(name, name, Unsupported("other", "InitVar"))
        for each in dataclasses.fields(cls):
            default = NO_DEFAULT if each.default is dataclasses.MISSING else each.default
            # Any other factory may give another value each time.
            if each.default_factory in (list, dict, set, tuple, frozenset):
                default = each.default_factory()
            optional = default is not NO_DEFAULT or each.default_factory is not dataclasses.MISSING
            yield Field(
                each.name, each.name, self.member(*written[each.name])[0], optional, default, each.init
            )

    def member(self, hint: Any, scope: Scope, *notes: object) -> tuple[Shape, list[str]]:
        """A field's shape, and the names of `NotRequired` and its kin, also from inside `Annotated`."""
        qualifiers: list[str] = []
        seen: set[str] = set()
        while True:
            if (text := quoted(hint)) and text not in seen:
                seen.add(text)
                scope = scope.at(hint)
                try:
                    hint = scope.evaluate(text)
                except Exception:
                    return self.read(text, scope), qualifiers
            elif get_origin(hint) is Annotated:
                hint, notes = get_args(hint)[0], (*get_args(hint)[1:], *notes)
            elif isinstance(hint, dataclasses.InitVar):
                hint, qualifiers = hint.type, [*qualifiers, "InitVar"]
            elif qualifier := _qualifier(hint):
                hint, qualifiers = get_args(hint)[0], [*qualifiers, qualifier]
            else:
                return self.read(Annotated[hint, *notes] if notes else hint, scope), qualifiers


def _qualifier(hint: object) -> str | None:
    origin = get_origin(hint)
    name = getattr(origin, "__name__", None)
    return name if name in _QUALIFIERS and not isinstance(origin, type) else None


def _is_typed_dict(cls: type) -> bool:
    """Also one of `typing_extensions`."""
    return issubclass(cls, dict) and hasattr(cls, "__optional_keys__")


def _annotations(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF)
    return inspect.get_annotations(cls)
