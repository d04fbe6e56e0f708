from dataclasses import dataclass, field


class FileContentWithheldError(RuntimeError):
    """A file was read before a person authorized the Action."""


@dataclass(frozen=True)
class File:
    """A file given as input. Its bytes arrive only after the Action's authorization."""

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
