import asyncio
import contextlib
import itertools
import json
import re
from pathlib import Path

import pytest
import shimpz
from shimpz import File, InputOption, InputRequest, action, domain, text
from shimpz.testing import Reply, Request, ScriptError, Upload, run_action

ANSWERS = Path(__file__).parents[2] / "sdk/test/answers.json"
URL = "https://api.example.com/items"
COPY = {"title": text("Go on?"), "description": text("It matters.")}
OPTIONS = [InputOption("a", text("First")), InputOption("b", text("Second"))]


@action(description="Read.")
async def read(*, ctx):
    try:
        response = await ctx.fetch("GET", URL)
    except shimpz.FetchError as error:
        return {"error": error.code}
    return {"status": response.status, "type": response.header("Content-Type"), "body": response.text()}


@action(description="Write.", human_requests=["approval", "input:text"])
async def write(name: str, *, ctx):
    note = ctx.request_input(InputRequest("text", label=text("Note"), **COPY))
    ctx.request_approval(title=text("Add {name}?", name=domain(name)), description=text("It is public."))
    await ctx.fetch("POST", URL, headers={"X-Key": ctx.operation_id}, body=f'"{note}"')
    return {"id": ctx.operation_id}


@action(description="Use a key.", stored_inputs=["key"], human_requests=["input:password"])
async def keyed(*, ctx):
    ctx.request_input(InputRequest("password", label=text("Key"), stored_input="key", **COPY))
    if (await ctx.fetch("GET", URL)).status == 401:
        ctx.reject_stored_input("key")
    return {}


def asking(kind, **members):
    @action(description="Ask.", human_requests=[f"input:{kind}"])
    async def run(*, ctx):
        return {"answer": ctx.request_input(InputRequest(kind, label=text("Which"), **COPY, **members))}

    return run


def test_is_not_among_the_sdks_names():
    assert len(shimpz.__all__) == 24
    assert "testing" not in shimpz.__all__


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ({"json": []}, {"status": 200, "type": "application/json", "body": "[]"}),
        ({"status": 404, "body": "né"}, {"status": 404, "type": None, "body": "né"}),
        ({"error": "unavailable"}, {"error": "unavailable"}),
    ],
)
def test_gives_the_scripted_reply(reply, result):
    assert run_action(read, {}, replies=[Reply("GET", URL, **reply)]).result == result


def test_replays_answers_and_reports_each_request_and_call_once():
    outcome = run_action(write, {"name": "example.com"}, answers=["hi", True], replies=[Reply("POST", URL)])
    assert outcome.status == "succeeded"
    assert outcome.requests == [
        Request("input:text", "Go on?", "It matters.", "Note"),
        Request("approval", "Add example.com?", "It is public."),
    ]
    [call] = outcome.calls
    assert (call.method, call.json(), call.headers) == ("POST", "hi", {"x-key": outcome.result["id"]})


def test_a_denial_ends_the_operation_before_any_call():
    outcome = run_action(write, {"name": "example.com"}, answers=["hi", False])
    assert (outcome.status, outcome.result, outcome.calls) == ("denied", None, [])


def test_no_handler_swallows_a_request():
    @action(description="Swallow.", human_requests=["input:text"])
    async def run(*, ctx):
        with contextlib.suppress(BaseException):
            ctx.request_input(InputRequest("text", label=text("Note"), **COPY))
        with contextlib.suppress(BaseException):
            await ctx.fetch("POST", URL)
        return {}

    outcome = run_action(run, {}, answers=[False])
    assert (outcome.status, outcome.calls) == ("denied", [])


def test_no_handler_swallows_an_unexpected_call():
    @action(description="Swallow.")
    async def run(*, ctx):
        with contextlib.suppress(BaseException):
            await ctx.fetch("GET", URL)
        return {}

    with pytest.raises(ScriptError, match=f"Unexpected call: GET {URL}"):
        run_action(run, {})


@pytest.mark.parametrize(
    ("run", "script", "message"),
    [
        (read, {"replies": [Reply("PUT", URL)]}, f"The next reply is for: PUT {URL}"),
        (read, {"replies": [Reply("GET", URL)] * 2}, f"never called GET {URL}"),
        (read, {"replies": [Reply("GET", URL)], "answers": [True]}, "never asked for the answer True"),
        (keyed, {}, 'Unexpected request: input:password "Go on?"'),
        (keyed, {"answers": ["a secret"]}, "takes True or False"),
    ],
)
def test_says_where_script_and_action_disagree(run, script, message):
    with pytest.raises(ScriptError, match=re.escape(message)):
        run_action(run, {}, **script)


def test_reports_the_options_of_a_request():
    outcome = run_action(asking("choices", options=OPTIONS), {}, answers=[["b"]])
    assert outcome.requests[0].options == {"a": "First", "b": "Second"}


@pytest.mark.parametrize("cases", json.loads(ANSWERS.read_bytes()), ids=lambda cases: str(cases["request"]))
def test_judges_answers_as_the_server_does(cases):
    options = [InputOption(value, text("One")) for value in cases["request"].get("options", ())]
    run = asking(**cases["request"] | {"options": options})
    for answer in cases["takes"]:
        assert run_action(run, {}, answers=[answer]).result == {"answer": answer}
    for reason, answers in cases["refuses"].items():
        for answer in answers:
            with pytest.raises(ScriptError, match=re.escape(reason)):
                run_action(run, {}, answers=[answer])


def test_fails_a_call_made_before_the_declared_authorization():
    @action(description="Rush.", human_requests=["approval"])
    async def run(*, ctx):
        await ctx.fetch("POST", URL)

    with pytest.raises(ScriptError, match="obtained approval"):
        run_action(run, {}, replies=[Reply("POST", URL)])


def test_fails_an_action_that_asks_something_else_on_replay():
    names = (f"n{number}.example.com" for number in itertools.count())

    @action(description="Drift.", human_requests=["approval"])
    async def run(*, ctx):
        ctx.request_approval(title=text("{name}?", name=domain(next(names))), description=text("Well."))

    with pytest.raises(Exception, match="not the one that was answered"):
        run_action(run, {}, answers=[True])


def test_asks_only_for_a_stored_input_that_is_not_held():
    replies = [Reply("GET", URL)]
    assert run_action(keyed, {}, replies=replies, stored_inputs=["key"]).requests == []
    assert run_action(keyed, {}, replies=replies, answers=[True]).requests[0].stored_input == "key"


def test_reports_a_rejected_stored_input():
    outcome = run_action(keyed, {}, replies=[Reply("GET", URL, status=401)], stored_inputs=["key"])
    assert outcome.status == "stored_input_rejected"


def test_delivers_a_file_only_after_the_authorization():
    delivered = []

    @action(description="Read a file.", human_requests=["approval"])
    async def run(document: File, *, ctx):
        delivered.append(document.delivered)
        ctx.request_approval(**COPY)
        return {"name": document.name, "size": document.size, "text": document.read().decode()}

    outcome = run_action(run, {"document": Upload("a.txt", "né")}, answers=[True])
    assert outcome.result == {"name": "a.txt", "size": 3, "text": "né"}
    assert delivered == [False, True]


def test_gives_each_attempt_its_own_input_and_an_event_loop():
    @action(description="Pop.", human_requests=["approval"])
    async def run(items: list[int], *, ctx):
        last = items.pop()
        ctx.request_approval(**COPY)
        await asyncio.gather(ctx.fetch("GET", URL), ctx.fetch("PUT", URL))
        return {"last": last}

    replies = [Reply("GET", URL), Reply("PUT", URL)]
    assert run_action(run, {"items": [1, 2]}, answers=[True], replies=replies).result == {"last": 2}


def test_raises_the_actions_own_exception_and_refuses_a_result_that_is_not_json():
    @action(description="Fail.")
    async def run(key: str):
        return {"set": {"a": {1}}[key]}

    with pytest.raises(KeyError):
        run_action(run, {"key": "b"})
    with pytest.raises(Exception, match="the result is not JSON"):
        run_action(run, {"key": "a"})
