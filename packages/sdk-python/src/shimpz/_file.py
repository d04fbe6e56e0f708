import base64
import hashlib
from dataclasses import dataclass, field

_MAX_BYTES = 8 * 1024 * 1024
_MAX_NAME_LENGTH = 255


class FileContentWithheldError(RuntimeError):
    """A file was read before a person authorized the Action."""


@dataclass(frozen=True)
class File:
    """A file in an input or a result. In format 1, its bytes arrive only after the Action's authorization."""

    id: str
    name: str
    media_type: str
    size: int
    sha256: str
    _content: bytes | None = field(default=None, repr=False, compare=False)

    @property
    def delivered(self) -> bool:
        return self._content is not None

    def read(self) -> bytes:
        if self._content is None:
            raise FileContentWithheldError("request the Action's authorization before reading the file")
        return self._content

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: object) -> dict[str, object]:
        """Lets a model hold a file, which is its id in JSON."""
        as_id = {"type": "function-plain", "function": lambda file: file.id, "when_used": "json"}
        return {"type": "is-instance", "cls": cls, "serialization": as_id}


def new_file(operation_id: str, name: str, content: bytes) -> tuple[File, dict[str, str]]:
    """The file, and the frame that hands it to Team."""
    if not (0 < len(name) <= _MAX_NAME_LENGTH and name.isprintable()) or "/" in name or "\\" in name:
        raise ValueError(f"a file's name must have 1 to {_MAX_NAME_LENGTH} visible characters, and no slash")
    if len(content) > _MAX_BYTES:
        raise ValueError(f"a file has at most {_MAX_BYTES} bytes")
    encoded = base64.b64encode(content).decode()
    file_id = hashlib.sha256(f"{operation_id}\n{name}\n{encoded}".encode()).hexdigest()[:32]
    digest = hashlib.sha256(content).hexdigest()
    file = File(file_id, name, "application/octet-stream", len(content), digest, content)
    return file, {"type": "file", "name": name, "content": encoded}
