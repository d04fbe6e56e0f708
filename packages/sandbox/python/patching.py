"""Changes members of the standard library."""

import ctypes
import gc


def replace(target: object, **members: object) -> None:
    for name, value in members.items():
        setattr(target, name, value)


def replace_builtin(kind: type, **members: object) -> None:
    """Changes the type itself. A subclass in its place would fail other modules' `isinstance` checks."""
    gc.get_referents(vars(kind))[0].update(members)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
