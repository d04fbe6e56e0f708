"""How an exception is told to Team and to the Action's creator."""

import traceback
from typing import Any

_MAX_MESSAGE_LENGTH = 16_384
_MAX_FRAMES = 32


def failure_frame(error: BaseException, secrets: set[str]) -> dict[str, Any]:
    written = _message(error)
    message = redact(written, secrets)
    failure = {
        "error_type": type(error).__name__[:128],
        "message": _well_formed(message)[:_MAX_MESSAGE_LENGTH],
        "provider": None,
        "http_status": None,
        "response_excerpt": None,
        "redacted": message != written,
        "truncated": len(message) > _MAX_MESSAGE_LENGTH,
    }
    return {"type": "failure", "failure": failure}


def creator_traceback(error: BaseException, root: str, secrets: set[str]) -> str:
    """The creator's own frames, with paths from the project's root, through every cause and group."""
    prefix = root + "/"
    own = (prefix + "actions/", prefix + "lib/")
    told = traceback.TracebackException.from_exception(error, lookup_lines=False)
    parts = [told]
    for part in parts:
        part.stack[:] = [frame for frame in part.stack if frame.filename.startswith(own)][-_MAX_FRAMES:]
        parts += filter(None, [part.__cause__, part.__context__, *(part.exceptions or ())])
    # A cause inside a library has no frame of the creator's, and would bury the one that has.
    for part in parts:
        part.__cause__ = part.__cause__ if part.__cause__ and part.__cause__.stack else None
        part.__context__ = part.__context__ if part.__context__ and part.__context__.stack else None
    return _well_formed(redact("".join(told.format()), secrets)).replace(prefix, "")[:_MAX_MESSAGE_LENGTH]


def _message(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return "; ".join(f"{type(inner).__name__}: {_message(inner)}" for inner in error.exceptions)
    try:
        return str(error)
    except Exception:
        return ""


def redact(text: str, secrets: set[str]) -> str:
    # Longest first, in case one holds another. Exceptions such as KeyError show a value as its repr.
    forms = {form for secret in secrets for form in (secret, repr(secret)[1:-1])}
    for form in sorted(forms, key=len, reverse=True):
        text = text.replace(form, "[redacted]")
    return text


def _well_formed(text: str) -> str:
    return text.encode(errors="replace").decode()
