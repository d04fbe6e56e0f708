"""Finds where the fields of a class are written."""

import ast
import contextlib
import sys
from typing import Any, get_origin

from .project import Project
from .report import Place


def field_places(project: Project, owner: type | None) -> dict[str, Place]:
    places: dict[str, Place] = {}
    classes: list[Any] = [owner] if owner else []
    for cls in classes:
        bases = list(getattr(cls, "__bases__", ()))
        source = project.sources.get(getattr(cls, "__module__", ""))
        for node in source.nodes if source else ():
            if source and isinstance(node, ast.ClassDef) and node.name == cls.__name__:
                for member in node.body:
                    if isinstance(member, ast.AnnAssign) and isinstance(member.target, ast.Name):
                        places.setdefault(member.target.id, source.place(member))
                    elif isinstance(member, ast.FunctionDef):
                        places.setdefault(member.name, source.place(member))
                # A TypedDict forgets its bases.
                with contextlib.suppress(Exception):
                    bases += [
                        eval(ast.unparse(base), vars(sys.modules[source.module])) for base in node.bases
                    ]
        classes += [base for base in (get_origin(each) or each for each in bases) if base not in classes]
    return places
