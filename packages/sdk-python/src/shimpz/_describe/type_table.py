"""Lists the types that Actions use. Each appears once and names others by index, so the table stays as
small as the source even when the types are recursive or double at every level."""

import ast
import sys
import types
import typing
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ForwardRef, Literal, NotRequired, Required, get_args, get_origin

from shimpz import Context, File

from .project import Project, Source
from .report import Json, Place, explain, literal, scalar, shorten

_SCALARS = ((str, "string"), (int, "integer"), (float, "number"), (bool, "boolean"), (File, "file"))
_FORMS = (
    (typing.Union, "union"),
    (types.UnionType, "union"),
    (None, "null"),
    (types.NoneType, "null"),
    (tuple, "tuple"),
    (dict, "dictionary"),
    (Mapping, "dictionary"),
    (Any, "any"),
    (object, "any"),
    (list, "bare_list"),
    (Required, "presence"),
    (NotRequired, "presence"),
    (Context, "context"),
)
_QUALIFIERS = (Required, NotRequired, getattr(typing, "ReadOnly", Required))
_TYPE_STATEMENT: Any = getattr(typing, "TypeAliasType", ())
_MISSING = object()


def keep_choice_order() -> None:
    """`typing` caches by a hash that ignores order, so `NotRequired[Literal["b", "a"]]` would come back
    as an earlier `NotRequired[Literal["a", "b"]]`."""
    choice: Any = type(Literal[""])
    choice.__hash__ = lambda self: hash(self.__args__)


def check_choices(project: Project, source: Source) -> None:
    """`Literal` drops a repeated value, so only the syntax tree shows it."""
    for node in source.nodes:
        if isinstance(node, ast.Subscript) and project.origin(source, node.value) == "typing.Literal":
            values = [
                value for value in map(literal, getattr(node.slice, "elts", [])) if isinstance(value, str)
            ]
            if len(set(values)) < len(values):
                project.report(source.place(node), "choice_repeated")


class TypeTable:
    def __init__(self, project: Project) -> None:
        self.nodes: list[Json] = []
        self._project = project
        self._indexes: dict[object, int] = {}
        self._pending: list[tuple[int, object, Source]] = []
        # Keeps each hint alive, because its `id` is a key.
        self._hints: list[object] = []
        self._definitions = {
            id(value): (source, statement)
            for source in project.sources.values()
            for value, statement in _definitions(source)
        }

    def add(self, annotation: ast.expr | None, source: Source) -> int:
        index = self._index(ast.unparse(annotation) if annotation else _MISSING, source)
        while self._pending:
            position, hint, scope = self._pending.pop()
            self.nodes[position] = self._describe(hint, scope)
        return index

    def _index(self, hint: object, scope: Source) -> int:
        key = (scope.module, hint) if isinstance(hint, str) else id(hint)
        if key not in self._indexes:
            self._indexes[key] = len(self.nodes)
            self._pending.append((len(self.nodes), hint, scope))
            self._hints.append(hint)
            self.nodes.append(None)
        return self._indexes[key]

    def _describe(self, hint: object, scope: Source) -> Json:
        place: dict[str, Place] = {}
        if definition := self._definitions.get(id(hint)):
            scope, statement = definition
            place["at"] = scope.place(statement)
        try:
            return {**self._node(hint, scope), **place}
        except Exception as error:
            return {**_unsupported("unresolved", explain(error)), **place}

    def _node(self, hint: Any, scope: Source) -> Json:
        origin, arguments = get_origin(hint), get_args(hint)
        if hint is _MISSING:
            return _unsupported("missing", "")
        if isinstance(hint, str | ForwardRef):
            return self._alias(_evaluate(hint, scope), scope)
        if origin is Annotated:
            return self._alias(arguments[0], scope, arguments[1:])
        if origin is Literal:
            return {"kind": "choice", "values": [scalar(value) for value in arguments]}
        if origin is list and len(arguments) == 1:
            return {"kind": "array", "items": self._index(arguments[0], scope)}
        if origin is None and isinstance(hint, _TYPE_STATEMENT):
            return self._alias(hint.__value__, scope)
        if typing.is_typeddict(hint):
            return {"kind": "object", "fields": list(self._fields(hint, scope))}
        if kind := next((kind for known, kind in _SCALARS if hint is known), None):
            return {"kind": kind}
        base = origin or hint
        form = next((form for known, form in _FORMS if base is known), "other")
        name = str(getattr(base, "__name__", f"{type(base).__name__}(...)"))
        return _unsupported(form, f"{name}[...]" if origin else name)

    def _alias(self, target: object, scope: Source, notes: tuple[object, ...] = ()) -> Json:
        return {"kind": "alias", "type": self._index(target, scope), "notes": [_note(note) for note in notes]}

    def _fields(self, cls: Any, scope: Source) -> Iterator[Json]:
        written = self._written_fields(cls)
        for name, hint in _annotations(cls).items():
            owner, at = written.get(name, (self._project.sources.get(cls.__module__, scope), None))
            hint, qualifiers = _unqualify(hint, owner)
            # With future annotations, `__optional_keys__` knows of `total` but not of the qualifiers.
            optional = NotRequired in qualifiers or (
                Required not in qualifiers and name in cls.__optional_keys__
            )
            field = {"name": str(name), "optional": optional, "type": self._index(hint, owner)}
            yield {**field, "at": at} if at else field

    def _written_fields(self, cls: object) -> dict[str, tuple[Source, Place]]:
        """Where each field is written. A TypedDict forgets its bases, so they come from the syntax tree."""
        written: dict[str, tuple[Source, Place]] = {}
        classes = [cls]
        for current in classes:
            source, statement = self._definitions.get(id(current), (None, None))
            if source and isinstance(statement, ast.ClassDef):
                for node in statement.body:
                    if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
                        written.setdefault(node.target.id, (source, source.place(node)))
                bases = [_evaluate(ast.unparse(base), source) for base in reversed(statement.bases)]
                classes += [base for base in bases if base not in classes]
        return written


def _definitions(source: Source) -> Iterator[tuple[object, ast.stmt]]:
    """The TypedDicts and aliases that an imported module defines."""
    namespace = getattr(sys.modules.get(source.module), "__dict__", {})
    for statement in source.tree.body:
        match statement:
            case ast.ClassDef(name=name):
                pass
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=value)
            ) if isinstance(value, ast.Subscript | ast.BinOp | ast.Call):
                pass
            case _ if isinstance(target := getattr(statement, "name", None), ast.Name):
                name = target.id
            case _:
                continue
        hint = namespace.get(name)
        if get_origin(hint) or typing.is_typeddict(hint) or isinstance(hint, _TYPE_STATEMENT):
            yield hint, statement


def _annotations(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF)
    return cls.__annotations__


def _evaluate(hint: object, scope: Source) -> object:
    code = hint.__forward_arg__ if isinstance(hint, ForwardRef) else hint
    return eval(code, vars(sys.modules[scope.module])) if isinstance(code, str) else hint


def _unqualify(hint: Any, scope: Source) -> tuple[object, list[object]]:
    """Takes `Required` and its kin off a field's type, also from inside `Annotated`."""
    try:
        # Twice, because future annotations quote what the creator has already quoted.
        hint = _evaluate(_evaluate(hint, scope), scope)
    except Exception:
        # The table evaluates it again, and reports the error at this field.
        return hint, []
    qualifiers: list[object] = []
    notes: tuple[object, ...] = ()
    while True:
        origin, arguments = get_origin(hint), get_args(hint)
        if origin in _QUALIFIERS:
            qualifiers.append(origin)
        elif origin is Annotated and get_origin(arguments[0]) in _QUALIFIERS:
            notes = (*arguments[1:], *notes)
        else:
            return (Annotated[hint, *notes] if notes else hint), qualifiers
        hint = arguments[0]


def _note(note: object) -> Json:
    if isinstance(note, Mapping):
        return {shorten(str(name)): scalar(value) for name, value in note.items()}
    return note if isinstance(note, str) else None


def _unsupported(form: str, detail: str) -> Json:
    return {"kind": "unsupported", "form": form, "detail": shorten(detail)}
