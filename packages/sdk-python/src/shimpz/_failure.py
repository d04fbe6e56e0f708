"""How an exception is told to Team and to the Action's creator."""

import traceback
from typing import Any

_MAX_MESSAGE_LENGTH = 16_384
_MAX_FRAMES = 32


def failure_frame(error: BaseException, secrets: set[str]) -> dict[str, Any]:
    written = _message(error)
    message = _redact(written, secrets)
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
    """The frames that are in the project, with paths from its root."""
    prefix = root + "/"
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(prefix)
    ]
    lines = [
        "Traceback (most recent call last):\n",
        *traceback.format_list(frames[-_MAX_FRAMES:]),
        *traceback.format_exception_only(error),
    ]
    return _well_formed(_redact("".join(lines), secrets)).replace(prefix, "")[:_MAX_MESSAGE_LENGTH]


def _message(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return "; ".join(f"{type(inner).__name__}: {_message(inner)}" for inner in error.exceptions)
    try:
        return str(error)
    except Exception:
        return ""


def _redact(text: str, secrets: set[str]) -> str:
    # Longest first, in case one holds another. Exceptions such as KeyError show a value as its repr.
    forms = {form for secret in secrets for form in (secret, repr(secret)[1:-1])}
    for form in sorted(forms, key=len, reverse=True):
        text = text.replace(form, "[redacted]")
    return text


def _well_formed(text: str) -> str:
    return text.encode(errors="replace").decode()
