"""The parameters and the result of an imported Action in format 2."""

import ast
from dataclasses import replace
from typing import Any

from shimpz._types.shapes import NO_DEFAULT, NULL, Field, Unsupported, bare
from shimpz._types.signature import Signature

from .project import Source
from .report import Json
from .shape_table import ShapeTable

_MISSING = Unsupported("missing")
# What one Action may add to the table. The compiler refuses a schema that is far smaller.
_MAX_NODES = 50_000
# A default that one of these gives is another at each import, and the contract must not be.
_VARYING = frozenset(("now", "utcnow", "today", "time", "uuid1", "uuid4", "random"))


def describe_signature(
    source: Source, function: ast.FunctionDef | ast.AsyncFunctionDef, run: Any, types: ShapeTable
) -> Json:
    """None if a decorator hides the parameters, as no input could then be converted."""
    signature = Signature(run, types.reader)
    arguments = function.args
    written = {arg.arg: arg for arg in [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]}
    if {*(each.name for each in signature.parameters), *signature.contexts} != written.keys() or (
        function.returns and not signature.has_result
    ):
        return None
    parameters = []
    for field in signature.parameters:
        arg = written[field.name]
        parameters.append(
            types.field(_as_written(field, arg, arguments), "input", source.place(arg.annotation or arg))
        )
    at = source.place(function.returns or function)
    returned = Unsupported("no_result") if bare(signature.result) == NULL else signature.result
    result = {"at": at, "type": types.index(returned if function.returns else _MISSING, "result")}
    types.complete(len(types.nodes) + _MAX_NODES)
    return {"parameters": parameters, "result": result}


def _as_written(field: Field, arg: ast.arg, arguments: ast.arguments) -> Field:
    positional = zip(
        reversed([*arguments.posonlyargs, *arguments.args]), reversed(arguments.defaults), strict=False
    )
    default = dict([*positional, *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]).get(arg)
    callees = [node.func for node in ast.walk(default) if isinstance(node, ast.Call)] if default else []
    if any(ast.unparse(callee).rpartition(".")[2] in _VARYING for callee in callees):
        field = replace(field, default=NO_DEFAULT)
    return field if arg.annotation else replace(field, shape=_MISSING)
