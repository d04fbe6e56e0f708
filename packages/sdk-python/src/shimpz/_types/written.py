"""The standard library's values that JSON carries as strings."""

import re
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

from .shapes import Written

DECIMAL = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"

_DURATION = (
    r"([+-]?)P(?!$)(?:(?P<weeks>[\d.]+)W)?(?:(?P<days>[\d.]+)D)?"
    r"(?:T(?!$)(?:(?P<hours>[\d.]+)H)?(?:(?P<minutes>[\d.]+)M)?(?:(?P<seconds>[\d.]+)S)?)?"
)


def _matching(pattern: str, text: str) -> re.Match[str]:
    """Python's parsers take more forms than the contract does, so a union would get the wrong member."""
    if match := re.fullmatch(pattern, text, re.IGNORECASE):
        return match
    raise ValueError(text)


def _parse_datetime(text: str) -> datetime:
    return datetime.fromisoformat(_matching(r"\d{4}-\d\d-\d\d[T ].+", text)[0].upper())


def _show_datetime(value: datetime) -> str:
    offset = value.utcoffset()
    if offset is None:
        # To Python a naive time is local time, and the sandbox's is UTC.
        value = value.replace(tzinfo=UTC)
    elif offset % timedelta(minutes=1):
        value = value.astimezone(UTC)
    return value.isoformat().replace("+00:00", "Z")


def _parse_duration(text: str) -> timedelta:
    """Months and years are refused, as they have no fixed length."""
    match = _matching(_DURATION, text)
    length = timedelta(**{unit: float(count) for unit, count in match.groupdict().items() if count})
    return -length if match[1] == "-" else length


def _show_duration(value: timedelta) -> str:
    length = abs(value)
    minutes, seconds = divmod(length.seconds, 60)
    exact = f"{seconds}.{length.microseconds:06}".rstrip("0").rstrip(".")
    clock = "".join(f"{count}{unit}" for count, unit in zip(divmod(minutes, 60), "HM", strict=True) if count)
    clock += f"{exact}S" if exact != "0" or not length else ""
    days = f"{length.days}D" if length.days else ""
    return f"{'-' if value.days < 0 else ''}P{days}{clock and 'T'}{clock}"


def _show_decimal(value: Decimal) -> str:
    return _matching(DECIMAL, str(value))[0]


#: A datetime is also a date, so it comes first.
WRITTEN = {
    each.cls: each
    for each in (
        Written(
            datetime, "2030-01-31T09:30:00Z", (("format", "date-time"),), _parse_datetime, _show_datetime
        ),
        Written(
            date,
            "2030-01-31",
            (("format", "date"),),
            lambda text: date.fromisoformat(_matching(r"\d{4}-\d\d-\d\d", text)[0]),
        ),
        Written(
            time,
            "09:30:00",
            (("format", "time"),),
            lambda text: time.fromisoformat(_matching(r"\d\d:.+", text)[0].upper()),
            lambda value: value.isoformat().replace("+00:00", "Z"),
        ),
        Written(timedelta, "P1DT12H30M", (("format", "duration"),), _parse_duration, _show_duration),
        Written(
            UUID,
            "123e4567-e89b-12d3-a456-426614174000",
            (("format", "uuid"),),
            lambda text: UUID(_matching(r"(urn:uuid:)?\w{8}-.+", text)[0]),
        ),
        Written(
            Decimal,
            "12.50",
            (("pattern", DECIMAL),),
            lambda text: Decimal(_matching(DECIMAL, text)[0]),
            _show_decimal,
        ),
    )
}
