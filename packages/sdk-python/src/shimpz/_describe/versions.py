"""Tells source that is too new for this interpreter from source that is wrong."""

import re
import sys

_SYNTAX = (
    (12, "A `type` statement", r"^\s*type\s+\w+\s*[=\[]"),
    (12, "A type parameter list", r"^\s*(async\s+def|def|class)\s+\w+\s*\["),
    (
        12,
        "An f-string that reuses its quotes",
        r"""\b[fF][rR]?(["'])(?:(?!\1).)*\{[^{}]*\1[^{}]*\1[^{}]*\}""",
    ),
    (14, "`except A, B:` without parentheses", r"^\s*except\*?\s+[\w.]+(\s*,\s*[\w.]+)+\s*:"),
    (14, "A template string", r"""[=(,\s][tT][rR]?["'].*\{"""),
)
_IMPORTS = {
    "typing.TypeAliasType": 12,
    "typing.override": 12,
    "itertools.batched": 12,
    "copy.replace": 13,
    "typing.ReadOnly": 13,
    "typing.TypeIs": 13,
    "warnings.deprecated": 13,
    "annotationlib": 14,
    "compression": 14,
    "string.templatelib": 14,
}
# The patterns backtrack, so they see only the start of a line.
_LINE_LENGTH = 200


def needs(minor: int, feature: str) -> str | None:
    """Says that the feature needs Python 3.`minor`, unless this interpreter has it."""
    running = sys.version_info.minor
    return f"{feature} needs Python 3.{minor}, but this is Python 3.{running}" if running < minor else None


def newer_syntax(error: SyntaxError) -> str | None:
    if "f-string expression part cannot include" in error.msg:
        return needs(12, "A backslash or comment in an f-string's braces")
    line = (error.text or "")[:_LINE_LENGTH]
    matches = (needs(minor, feature) for minor, feature, pattern in _SYNTAX if re.search(pattern, line))
    return next(filter(None, matches), None)


def newer_import(name: str) -> str | None:
    for known, minor in _IMPORTS.items():
        if f"{name}.".startswith(f"{known}."):
            return needs(minor, f"`{known}`")
    return None
