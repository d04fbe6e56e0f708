from collections.abc import Callable
from typing import Any, TypeVar

from .shapes import Shape

_Value = TypeVar("_Value")


class MisfitError(Exception):
    """A value does not fit its shape. It learns where the value lies as it is raised through the rest."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.path: list[object] = []

    def explain(self, root: str) -> str:
        steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return f"`{root}{steps}` {self}"


def expected(wanted: str, value: object) -> MisfitError:
    """Names the value's type alone, as the value may be private."""
    return MisfitError(f"must be {wanted}, not {'None' if value is None else type(value).__name__}")


def within(step: object, convert: Callable[[Shape, Any], _Value], shape: Shape, value: object) -> _Value:
    try:
        return convert(shape, value)
    except MisfitError as misfit:
        misfit.path.insert(0, step)
        raise
