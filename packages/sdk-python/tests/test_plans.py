import asyncio
import http.client
import json
import random
import socket
import sys
import time
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import sleep

import httpx
import pytest
import requests
from shimpz import Limits, action
from shimpz.testing import Call, Reply, ScriptError, run_action
from shimpz.testing._access import is_write

CASES = Path(__file__).parents[2] / "sdk/test"
ACCESS = json.loads((CASES / "access.json").read_bytes())
ORIGIN = "https://notes.example.com"
COPY = {"title": "Go on?", "description": "Well."}


def outcome_of(run, replies=(), declared=None, **script):
    subject = action(description="Call.", human_requests=["approval"], **declared or {})(run)
    return run_action(subject, {}, replies=replies, **{"spec": 2} | script)


def call_in(step, id):
    method, path, *body = step.split(" ")
    content = "".join(body).replace("{id}", json.dumps({"id": id})).replace("{random}", str(uuid.uuid4()))
    return method, ORIGIN + path.replace("{id}", str(id)), content


def follow_blocking(steps):
    def run(ctx):
        id = None
        for step in steps:
            if step == "sleep":
                sleep(0.001)
            elif step == "ask":
                ctx.request_approval(**COPY)
            else:
                method, url, body = call_in(step, id)
                id = requests.request(method, url, data=body, timeout=5).json().get("id")
        return {}

    return run


def follow_asynchronously(steps):
    async def run(ctx):
        id = None
        async with httpx.AsyncClient() as client:
            for step in steps:
                if step == "sleep":
                    await asyncio.sleep(0.001)
                elif step == "ask":
                    ctx.request_approval(**COPY)
                else:
                    method, url, body = call_in(step, id)
                    response = await asyncio.wait_for(client.request(method, url, content=body), 60)
                    id = response.json().get("id")
        return {}

    return run


@pytest.mark.parametrize("follow", [follow_blocking, follow_asynchronously])
@pytest.mark.parametrize(
    "case", json.loads((CASES / "plans.json").read_bytes()), ids=lambda case: case["name"]
)
def test_finds_the_plans_that_team_makes(follow, case):
    steps = case["steps"]
    replies = [Reply(*call_in(step, 7)[:2], json={"id": 7}) for step in steps if "/" in step]
    declared = {"limits": Limits(calls=case.get("calls"))}
    outcome = outcome_of(follow(steps), replies, declared, answers=[True] * steps.count("ask"))
    assert [
        [str(write).replace(ORIGIN, "") for write in plan.writes] + ["…"] * (not plan.complete)
        for plan in outcome.plans()
    ] == case["plans"]


@pytest.mark.parametrize(("access", "target"), [(a, each) for a in ("read", "write") for each in ACCESS[a]])
def test_tells_reads_from_writes_as_team_does(access, target):
    method, url, *body = target
    call = Call(method, url, {"content-type": "application/json"}, "".join(map(json.dumps, body)).encode())
    assert is_write(call, ACCESS["reads"]) == (access == "write")


def test_answers_a_held_write_with_its_sample_and_replays_random():
    issues = "https://api.github.com/repos/o/r/issues"

    async def run(ctx):
        ctx.describe_plan("Opens some.")
        for _ in range(20):
            assert (await ctx.fetch("POST", issues, body=random.choice("ab"))).json()["number"]
        return {}

    outcome = outcome_of(run, [Reply("POST", issues, json={"number": 1})] * 20)
    state = random.getstate()
    [plan] = outcome.plans()
    assert (plan.writes, plan.notes, plan.complete) == (outcome.calls, ["Opens some."], True)
    assert random.getstate() == state


def test_refuses_plans_that_the_platform_would_not_make():
    replies, runs = [Reply("POST", ORIGIN)], []

    async def post(ctx):
        return {"status": (await ctx.fetch("POST", ORIGIN)).status}

    async def once(ctx):
        runs.append(None)
        return {} if runs[1:] else await post(ctx)

    with pytest.raises(ScriptError, match="read_only"):
        outcome_of(post, replies, {"effect": "read_only"}).plans()
    with pytest.raises(ScriptError, match="format 2"):
        run_action(action(description="Post.")(post), {}, replies=replies).plans()
    with pytest.raises(ScriptError, match="did not get to POST"):
        outcome_of(once, replies).plans()


@pytest.mark.parametrize("times", [1, 2])
def test_replays_a_call_made_before_a_question(times):
    replies = [*[Reply("GET", f"{ORIGIN}/a", json={})] * times, Reply("PUT", f"{ORIGIN}/b", json={})]
    outcome = outcome_of(follow_blocking(["GET /a", "ask", "PUT /b"]), replies, answers=[True])
    assert [call.method for call in outcome.calls] == ["GET", "PUT"]


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


KEPT = httpx.Client()
CLIENTS = {
    "httpx": lambda url: httpx.get(url).text,
    "a client made at import": lambda url: KEPT.get(url).text,
    "requests": lambda url: requests.get(url).text,
    "urllib": lambda url: urllib.request.urlopen(url).read().decode(),
}


@pytest.mark.parametrize("get", CLIENTS.values(), ids=CLIENTS)
def test_answers_a_client_whatever_the_proxy(get, listener, monkeypatch):
    url = f"https://127.0.0.1:{listener.getsockname()[1]}/a?b=c"
    monkeypatch.setenv("https_proxy", url.replace("https", "http"))

    def run():
        try:
            return {"text": get(url)}
        except Exception:
            return {}

    assert outcome_of(run, [Reply("GET", url, body="ok")]).result == {"text": "ok"}
    assert outcome_of(run, [Reply("GET", url, error="unavailable")]).result == {}
    with pytest.raises(ScriptError, match="Unexpected call"):
        outcome_of(run)
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_takes_replies_in_any_order_if_told_to():
    urls = [f"{ORIGIN}/{number}" for number in range(16)]

    def run():
        with ThreadPoolExecutor(4) as pool:
            return {"texts": list(pool.map(CLIENTS["requests"], urls))}

    replies = [Reply("GET", url, body=url) for url in reversed(urls)]
    assert outcome_of(run, replies, ordered=False).result == {"texts": urls}
    with pytest.raises(ScriptError, match="The next reply is for"):
        outcome_of(run, replies)


def test_refuses_a_socket_and_restores_what_it_changed(listener):
    def patched():
        connects = socket.socket.connect, socket.getaddrinfo, http.client.HTTPSConnection.connect
        return (*connects, httpx.HTTPTransport.handle_request, time.sleep, sleep, *sys.meta_path)

    def run():
        with socket.socket() as client:
            client.connect(listener.getsockname())

    before = patched()
    with pytest.raises(ScriptError, match="opened a socket"):
        outcome_of(run)
    with pytest.raises(BlockingIOError):
        listener.accept()
    outcome_of(follow_blocking(["PUT /a"]), [Reply("PUT", f"{ORIGIN}/a", json={})]).plans()
    assert patched() == before
    run()
    listener.setblocking(True)
    listener.accept()[0].close()
