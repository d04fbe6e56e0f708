"""The types of an Action's `run`, and the conversion of its input and result."""

import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any, get_args

from shimpz._file import File

from .dump import dump
from .load import load
from .misfit import MisfitError
from .models import is_field
from .reader import CONTEXT, Reader
from .scope import Scope
from .shapes import ANY, FILE, NO_DEFAULT, Field, Json, Record, Shape, options


class InvalidInputError(Exception):
    """The input fits the contract, but one of the Action's own types refuses it."""


class InvalidResultError(Exception):
    """The Action returned something that its contract cannot hold. Team knows this class by its name."""


class Signature:
    """What has no annotation takes any JSON here. `check` refuses it."""

    def __init__(self, run: Callable[..., object], reader: Reader) -> None:
        self._reader = reader
        self._scope = Scope(getattr(inspect.unwrap(run), "__globals__", {}))
        #: The names of the parameters that take the context.
        self.contexts: list[str] = []
        self.parameters: list[Field] = []
        #: For a default that Python would not apply, because it is written in a `pydantic.Field(...)`.
        self._defaults: dict[str, Callable[[], object]] = {}
        signature = _signature(run)
        for parameter in signature.parameters.values():
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                self._add(parameter)
        self.has_result = signature.return_annotation is not signature.empty
        self.result = self._shape(signature.return_annotation)

    def arguments(
        self, given: Mapping[str, Any], files: Mapping[str, File], context: object
    ) -> dict[str, Any]:
        members = dict(given)
        for each in self.parameters if files else ():
            if FILE in options(each.shape) and isinstance(file_id := members.get(each.key), str):
                members[each.key] = files[file_id]
        try:
            arguments: dict[str, Any] = load(Record("run", lambda: self.parameters), members)
        except MisfitError as misfit:
            raise InvalidInputError(misfit.explain("input")) from None
        defaults = {name: make() for name, make in self._defaults.items() if name not in arguments}
        return arguments | defaults | dict.fromkeys(self.contexts, context)

    def to_json(self, result: object) -> Json:
        try:
            return dump(self.result, result)
        except MisfitError as misfit:
            raise InvalidResultError(misfit.explain("result")) from None
        except RecursionError:
            raise InvalidResultError("the result contains itself, or is nested too deeply") from None

    def _shape(self, annotation: object, *notes: object) -> Shape:
        if annotation is inspect.Parameter.empty:
            return ANY
        return self._reader.member(annotation, self._scope, *notes)[0]

    def _add(self, parameter: inspect.Parameter) -> None:
        name = parameter.name
        default = NO_DEFAULT if parameter.default is parameter.empty else parameter.default
        notes = [default] if is_field(default) else []
        shape = CONTEXT if name == "ctx" else self._shape(parameter.annotation, *notes)
        if CONTEXT in options(shape):
            self.contexts.append(name)
            return
        key, default = name, NO_DEFAULT if notes else default
        for info in filter(is_field, [*self._notes_of(parameter.annotation), *notes]):
            key = info.alias or key
            if not info.is_required() and default is NO_DEFAULT:
                self._defaults[name] = info.default_factory or (lambda value=info.default: value)
                default = NO_DEFAULT if info.default_factory else info.default
        optional = default is not NO_DEFAULT or name in self._defaults
        self.parameters.append(Field(name, key, shape, optional, default))

    def _notes_of(self, annotation: object) -> tuple[Any, ...]:
        try:
            return get_args(self._scope.evaluate(annotation) if isinstance(annotation, str) else annotation)
        except Exception:
            # The parameter's shape has the error.
            return ()


def _signature(run: Callable[..., object]) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        import annotationlib

        return inspect.signature(run, annotation_format=annotationlib.Format.FORWARDREF)
    return inspect.signature(run)
