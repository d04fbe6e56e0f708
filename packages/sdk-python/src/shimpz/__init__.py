"""What a Python Action imports."""

from shimpz._action import (
    Binding,
    Idempotency,
    Limits,
    Mutating,
    VerificationOutcome,
    Verifier,
    action,
    from_input,
    from_operation_id,
)
from shimpz._context import Context
from shimpz._file import File, FileContentWithheldError
from shimpz._http import FetchError, Response
from shimpz._json import strict_loads
from shimpz._requests import InputOption, InputRequest
from shimpz._text import Param, Text, dns_name, domain, identifier, integer, text

__all__ = [
    "Binding",
    "Context",
    "FetchError",
    "File",
    "FileContentWithheldError",
    "Idempotency",
    "InputOption",
    "InputRequest",
    "Limits",
    "Mutating",
    "Param",
    "Response",
    "Text",
    "VerificationOutcome",
    "Verifier",
    "action",
    "dns_name",
    "domain",
    "from_input",
    "from_operation_id",
    "identifier",
    "integer",
    "strict_loads",
    "text",
]
