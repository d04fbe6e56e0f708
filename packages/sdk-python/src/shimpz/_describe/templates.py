"""Finds the `text()` calls of a module, and the request argument that each one sits in."""

import ast
from collections.abc import Iterator

from .project import Project, Source
from .report import Json, literal

# Each callee's parameters in order, with the slot that a text there fills.
_REQUEST_METHODS = ("request_approval", "request_auth")
_METHOD_SLOTS = {"authentication": None, "title": "title", "description": "description"}
_CLASS_SLOTS: dict[str | None, dict[str, str | None]] = {
    "shimpz.InputRequest": {
        "kind": None,
        "title": "title",
        "description": "description",
        "label": "label",
        "placeholder": "placeholder",
    },
    "shimpz.InputOption": {"value": None, "label": "label", "description": "option_description"},
}
_BOUND_KEYWORDS = {
    "shimpz.integer": "digits",
    "shimpz.domain": "max_length",
    "shimpz.dns_name": "max_length",
    "shimpz.identifier": "max_length",
}


def find_templates(project: Project, source: Source) -> Iterator[Json]:
    calls = [node for node in source.nodes if isinstance(node, ast.Call)]
    slots = {node: slot for call in calls for node, slot in _slots(project, source, call)}
    for call in calls:
        if project.origin(source, call.func) != "shimpz.text":
            continue
        params = [keyword for keyword in call.keywords if keyword.arg != "max_length"]
        yield {
            "at": source.place(call),
            "text": literal(call.args[0]) if len(call.args) == 1 else None,
            "slot": slots.get(call),
            "params": [_param(project, source, keyword) for keyword in params],
            **_bound(call, "max_length"),
        }


def _slots(project: Project, source: Source, call: ast.Call) -> Iterator[tuple[ast.expr, str]]:
    if isinstance(call.func, ast.Attribute) and call.func.attr in _REQUEST_METHODS:
        slots = _METHOD_SLOTS
    else:
        slots = _CLASS_SLOTS.get(project.origin(source, call.func), {})
    arguments = [*zip(slots, call.args, strict=False), *((k.arg or "", k.value) for k in call.keywords)]
    while arguments:
        name, value = arguments.pop()
        if isinstance(value, ast.IfExp):
            arguments += [(name, value.body), (name, value.orelse)]
        elif slot := slots.get(name):
            yield value, slot


def _param(project: Project, source: Source, keyword: ast.keyword) -> Json:
    param = {"at": source.place(keyword), "name": keyword.arg or "**", "kind": None}
    call = keyword.value
    if isinstance(call, ast.Call) and (callee := project.origin(source, call.func)) in _BOUND_KEYWORDS:
        return {**param, "kind": callee.removeprefix("shimpz."), **_bound(call, _BOUND_KEYWORDS[callee])}
    return param


def _bound(call: ast.Call, name: str) -> dict[str, Json]:
    value = next((keyword.value for keyword in call.keywords if keyword.arg == name), None)
    return {"max_length": literal(value)} if value else {}
