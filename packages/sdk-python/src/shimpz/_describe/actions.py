"""Finds the Action of a file in its syntax tree, then adds what only the import can tell."""

import ast
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from shimpz import Binding, Idempotency, Limits, Mutating, Verifier

from .project import Project, Source
from .report import Json, literal, scalar
from .shape_table import ShapeTable
from .signatures import describe_signature
from .type_table import TypeTable

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_LISTS = ("integrations", "stored_inputs", "human_requests")


@dataclass(frozen=True)
class FoundAction:
    source: Source
    function: _Function
    decorator: ast.expr
    parameters: list[ast.arg]
    description: Json
    #: Where each member of the declaration is written.
    lines: dict[str, int]


def find_action(project: Project, source: Source) -> FoundAction | None:
    decorated = {
        node: decorator
        for node in source.nodes
        if isinstance(node, _Function)
        for decorator in node.decorator_list
        if project.origin(source, getattr(decorator, "func", decorator)) == "shimpz.action"
    }
    if not source.module.startswith("actions."):
        for function in decorated:
            project.report(source.place(function), "extra_action", function.name)
        return None

    functions = [node for node in source.tree.body if isinstance(node, _Function)]
    runs = [function for function in functions if function.name == "run"]
    run = next((function for function in runs + functions if function in decorated), None)
    if run is None:
        at = source.place(runs[0]) if runs else {"file": source.file, "line": 1}
        project.report(at, "action_missing")
        return None
    for function in {*decorated, *(runs if run in runs else [])} - {run}:
        project.report(source.place(function), "extra_action", function.name)
    if run.name != "run":
        project.report(source.place(run), "action_not_named_run", run.name)
    if project.format == 1 and not isinstance(run, ast.AsyncFunctionDef):
        project.report(source.place(run), "action_not_async")

    decorator = decorated[run]
    keywords = decorator.keywords if isinstance(decorator, ast.Call) else []
    description = next((keyword.value for keyword in keywords if keyword.arg == "description"), None)
    if description is None:
        project.report(source.place(decorator), "description_missing")
    elif not isinstance(literal(description), str):
        project.report(source.place(description), "description_not_literal")
    lines = {
        node.arg: node.lineno
        for node in reversed(list(ast.walk(decorator)))
        if isinstance(node, ast.keyword) and node.arg
    }
    parameters = list(_parameters(project, source, run.args))
    return FoundAction(source, run, decorator, parameters, literal(description), lines)


def _parameters(project: Project, source: Source, arguments: ast.arguments) -> Iterator[ast.arg]:
    positional = [*arguments.posonlyargs, *arguments.args]
    with_default = [
        *positional[len(positional) - len(arguments.defaults) :],
        *(arg for arg, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if default),
    ]
    faults = {
        "parameter_positional_only": arguments.posonlyargs,
        "parameter_variadic": [arg for arg in (arguments.vararg, arguments.kwarg) if arg],
    }
    if project.format == 1:
        faults["parameter_default"] = with_default
        faults["context_not_keyword_only"] = [arg for arg in positional if arg.arg == "ctx"]
    for code, parameters in faults.items():
        for parameter in parameters:
            project.report(source.place(parameter), code, parameter.arg)
    return (arg for arg in [*positional, *arguments.kwonlyargs] if arg.arg != "ctx")


def describe_action(
    project: Project, found: FoundAction, module: ModuleType | None, types: TypeTable | ShapeTable
) -> Json:
    source, function = found.source, found.function
    action: dict[str, Json] = {
        "at": source.place(found.decorator),
        "description": found.description if isinstance(found.description, str) else None,
        "lines": found.lines,
    }
    if module is None or function in project.failed:
        return action
    run = vars(module).get(function.name)
    declared = getattr(run, "__shimpz_action__", None)
    if declared is None:
        signature = None
    elif isinstance(types, TypeTable):
        signature = _annotations(found, types)
    else:
        signature = describe_signature(source, function, run, types)
    if signature is None:
        project.report(source.place(function), "action_replaced", function.name)
        return action
    return {**action, "definition": {"declaration": _declaration(declared), **signature}}


def _annotations(found: FoundAction, types: TypeTable) -> Json:
    def typed(node: ast.arg | _Function, annotation: ast.expr | None) -> dict[str, Json]:
        return {"at": found.source.place(annotation or node), "type": types.add(annotation, found.source)}

    return {
        "parameters": [
            {"name": arg.arg, "optional": False, **typed(arg, arg.annotation)} for arg in found.parameters
        ],
        "result": typed(found.function, found.function.returns),
    }


def _declaration(declared: Any) -> dict[str, Json]:
    declaration = {name: _list(getattr(declared, name)) for name in _LISTS}
    if declared.limits is not None:
        declaration["limits"] = _limits(declared.limits)
    effect = declared.effect
    if not isinstance(effect, Mutating):
        return {**declaration, "effect": scalar(effect)}
    declaration["effect"] = "mutating"
    if effect.verifier is not None:
        declaration["verifier"] = _verifier(effect.verifier)
    if effect.idempotency is not None:
        declaration["idempotency"] = _idempotency(effect.idempotency)
    return declaration


def _list(values: object) -> Json:
    if isinstance(values, Set):
        # A set's own order changes from one process to the next.
        values = sorted(values, key=str)
    if isinstance(values, str) or not isinstance(values, Iterable):
        return None
    return [scalar(value) for value in values]


def _verifier(verifier: object) -> Json:
    if not isinstance(verifier, Verifier):
        return None
    try:
        bindings = {str(name): _binding(binding) for name, binding in dict(verifier.inputs).items()}
    except (TypeError, ValueError):
        bindings = None
    return {"input": bindings, **_members(verifier, "action", "outcome", "result")}


def _binding(binding: object) -> Json:
    if not isinstance(binding, Binding):
        return None
    return _members(binding, "source") if binding.pointer is None else _members(binding, "source", "pointer")


def _idempotency(idempotency: object) -> Json:
    if not isinstance(idempotency, Idempotency):
        return None
    return {
        "key": {"location": scalar(idempotency.key_location), "name": scalar(idempotency.key_name)},
        **_members(idempotency, "provider", "scope", "retention_seconds", "same_payload_required"),
    }


def _limits(limits: object) -> Json:
    if not isinstance(limits, Limits):
        return None
    return _members(limits, *(name for name, value in vars(limits).items() if value is not None))


def _members(value: object, *names: str) -> dict[str, Json]:
    return {name: scalar(getattr(value, name)) for name in names}
