"""The server's rules for an answer, in the server's words. One file of cases tests both."""

import re
from typing import Any

from shimpz.testing._values import Answer

_SURROGATE = re.compile(r"[\ud800-\udfff]")
# For each kind of text: what the whole answer must match, and what to say if it does not.
_FORMS = {
    "input:phone": (
        r"\+?[ ().-]*[0-9][0-9 ().-]*",
        "Write a phone number with digits, spaces and + ( ) - only.",
    ),
    "input:text": (r"[^\x00-\x1f\x7f-\x9f]*", "The answer must be one line."),
    "input:textarea": (
        r"[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]*",
        "The answer must not hold control characters.",
    ),
}


def answer_problem(request: dict[str, Any], answer: Answer) -> str | None:
    """Why no person could give this answer. A script gives a Stored Input as True, never as its value."""
    if "label" not in request or request["kind"] == "input:password":
        return None if answer is True else "It takes True or False."
    values = [option["value"] for option in request.get("options", ())]
    if request["kind"] == "input:choices":
        return _choices_problem(request, values, answer)
    if not isinstance(answer, str) or _SURROGATE.search(answer):
        return "The answer must be text."
    if answer == "":
        return "An answer is required." if request["required"] else None
    if values:
        return None if answer in values else "Pick one of the options."
    shortest, longest = request["min_length"], request["max_length"]
    if not shortest <= len(answer) <= longest:
        return f"The answer must have from {shortest} to {longest} characters."
    pattern, problem = _FORMS[request["kind"]]
    return None if re.fullmatch(pattern, answer) else problem


def _choices_problem(request: dict[str, Any], values: list[str], answer: Answer) -> str | None:
    if not isinstance(answer, list) or sum(value in answer for value in values) < len(answer):
        return "Pick distinct values from the options."
    if not answer and not request["required"]:
        return None
    fewest, most = max(request["min_selections"], 1), request["max_selections"]
    return None if fewest <= len(answer) <= most else f"Pick from {fewest} to {most} options."
