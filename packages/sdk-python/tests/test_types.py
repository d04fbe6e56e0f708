"""Conversion in an attempt. The compiler's tests hold it to the contract, with a round-trip property."""

import asyncio
import enum
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Annotated, Any, Generic, Literal, NotRequired, TypedDict, TypeVar
from uuid import UUID

import pydantic
import pytest
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, RootModel
from pydantic.alias_generators import to_camel
from shimpz import Context, File, action
from shimpz._types.signature import InvalidInputError, InvalidResultError
from shimpz.testing import Upload, run_action

T = TypeVar("T")
NOON = datetime(2030, 1, 31, 12, tzinfo=UTC)


class State(enum.StrEnum):
    OPEN = "open"


@dataclass
class Cat:
    name: str
    kind: Literal["cat"] = "cat"


@dataclass
class Dog:
    name: str
    kind: Literal["dog"]
    tricks: list[str] = field(default_factory=list)


class Row(TypedDict):
    at: datetime
    note: NotRequired[str]


class Short(BaseModel):
    id: int


class Long(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True, populate_by_name=True)
    id: int
    seen_at: datetime


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: "Page[T] | None" = None


@pydantic.dataclasses.dataclass
class Checked:
    size: int = Field(ge=1)


@dataclass
class Plus:
    inner: "Plus | Minus | None"
    sign: Literal["+"]


@dataclass
class Minus:
    inner: "Plus | Minus | None"
    sign: Literal["-"]


def received(hint, json):
    seen = []

    @action(description="Take.")
    def run(value: hint) -> dict:
        seen.append(value)
        return {}

    run_action(run, {"value": json}, spec=2)
    return seen[0]


def returned(hint, value):
    @action(description="Give.")
    def run() -> dict[str, hint]:
        return {"value": value}

    return run_action(run, {}, spec=2).result["value"]


@pytest.mark.parametrize(
    ("hint", "json", "value"),
    [
        (float, 1, 1.0),
        (int, 1.0, 1),
        (float | int, 1, 1),
        (int | bool, True, True),
        (Literal[1, True], True, True),
        (date | datetime, "2030-01-31t12:00:00z", NOON),
        (datetime | date, "2030-01-31", NOON.date()),
        (UUID | str, "a" * 32, "a" * 32),
        (Decimal, 0.1, Decimal("0.1")),
        (frozenset[State], ["open"], frozenset([State.OPEN])),
        (dict[date, int], {"2030-01-31": 1}, {NOON.date(): 1}),
        (Cat | Dog, {"name": "a", "kind": "dog"}, Dog("a", "dog")),
        (Dog | Cat, {"name": "a"}, Cat("a")),
        (Cat, Cat("a"), Cat("a")),
        (Row, {"at": "2030-01-31T12:00:00Z"}, {"at": NOON}),
        (Short | Long, {"id": 1, "seenAt": "2030-01-31T12:00:00Z"}, Long(id=1, seen_at=NOON)),
        (Page[Short], {"items": [{"id": 1}]}, Page[Short](items=[Short(id=1)])),
        (RootModel[list[int]], [1], RootModel[list[int]]([1])),
        (Checked, {"size": 1}, Checked(1)),
        (HttpUrl, "https://example.com/", HttpUrl("https://example.com/")),
        (Annotated[str, AfterValidator(str.upper)] | None, "a", "A"),
    ],
)
def test_an_input_becomes_the_declared_type(hint, json, value):
    found = received(hint, json)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("hint", "value", "json"),
    [
        (dict[str, int], Counter("aa"), {"a": 2}),
        (dict[str, int], {404: 1}, {"404": 1}),
        (list[str], {"b", "a"}, ["a", "b"]),
        (list[str], {"a": 1}.keys(), ["a"]),
        (str, State.OPEN, "open"),
        (State, "open", "open"),
        (float, Decimal("1.5"), 1.5),
        (datetime, NOON.replace(tzinfo=None), "2030-01-31T12:00:00Z"),
        (datetime, NOON.astimezone(timezone(timedelta(hours=2))), "2030-01-31T14:00:00+02:00"),
        (date | datetime, NOON, "2030-01-31T12:00:00Z"),
        (timedelta, -timedelta(minutes=90), "-PT1H30M"),
        (Dog | Cat, Cat("a"), {"name": "a", "kind": "cat"}),
        (Row, {"at": "2030-01-31T12:00:00Z"}, {"at": "2030-01-31T12:00:00Z"}),
        (Long, Long(id=1, seen_at=NOON.replace(tzinfo=None)), {"id": 1, "seenAt": "2030-01-31T12:00:00Z"}),
        (Short | Long, Long(id=1, seen_at=NOON), {"id": 1, "seenAt": "2030-01-31T12:00:00Z"}),
        (Short, {"id": 1, "undeclared": 2}, {"id": 1}),
        (Any, [Short(id=1), (NOON.date(), State.OPEN)], [{"id": 1}, ["2030-01-31", "open"]]),
    ],
)
def test_a_result_becomes_json(hint, value, json):
    assert returned(hint, value) == json


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("hint", "value", "message"),
    [
        (list[Cat], [Cat("a"), Cat(1)], "`result.value[1].name` must be str, not int"),
        (int, True, "must be int, not bool"),
        (int, 1.5, "must be int, not float"),
        (Cat | None, Cat(None), "`result.value.name` must be str, not None"),
        (Row, {"at": NOON, "more": 1}, "has `more`, which `Row` does not declare"),
        (Row, {}, "lacks `at`"),
        (date, NOON, "call its `.date()`"),
        (tuple[int, int], [1], "must have 2 items, not 1"),
        (list[int], map(int, "1"), "put `list(...)` around it"),
        (float, float("nan"), "is nan"),
        (dict[str, int], {1: 1, "1": 2}, "two keys that are the same"),
        (Any, b"a", "is bytes"),
        (Any, object(), "JSON cannot hold"),
        (Any, LOOP, "contains itself"),
        (Short, {"id": "x"}, "id: Input should be a valid integer"),
    ],
)
def test_says_where_a_result_does_not_fit(hint, value, message):
    with pytest.raises(InvalidResultError, match=re.escape(message)):
        returned(hint, value)


@pytest.mark.parametrize(
    ("hint", "json", "message"),
    [
        (list[Checked], [{"size": 0}], "`input.value[0]` is not valid (size: Input should be greater"),
        (timedelta, "P1M", "such as P1DT12H30M"),
        (datetime, "2016-12-31T23:59:60Z", "must be datetime"),
    ],
)
def test_says_where_a_type_refuses_an_input(hint, json, message):
    with pytest.raises(InvalidInputError, match=re.escape(message)):
        received(hint, json)


def test_reads_a_deep_union_by_its_tags():
    json = None
    for _ in range(30):
        json = {"inner": json, "sign": "-"}
    assert isinstance(received(Plus | Minus, json).inner, Minus)


def test_leaves_defaults_to_python_and_pydantic():
    @action(description="Default.")
    async def run(page: Page[int], days: int = 30, tags: list[str] = Field(default_factory=list)) -> dict:  # noqa: B008
        return {"given": page.model_fields_set, "days": days, "tags": tags}

    result = run_action(run, {"page": {"items": []}}, spec=2).result
    assert result == {"given": ["items"], "days": 30, "tags": []}


def test_a_plain_function_may_take_files_and_start_its_own_loop():
    class Report(BaseModel):
        copy_of: File

    @action(description="Copy.")
    def run(context: Context, source: File | None = None) -> Report:
        return Report(copy_of=context.create_file("b.txt", asyncio.run(asyncio.sleep(0, source.read()))))

    assert re.fullmatch(
        "[0-9a-f]{32}", run_action(run, {"source": Upload("a", "a")}, spec=2).result["copy_of"]
    )


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the type statement")
def test_reads_type_statements_and_parameters():
    names = {"dataclass": dataclass, "date": date, "__name__": __name__}
    exec("type Nest[T] = T | list[Nest[T]]\n@dataclass\nclass Box[T]:\n    value: Nest[T]", names)
    assert received(names["Box"][date], {"value": [["2030-01-31"]]}).value == [[NOON.date()]]
