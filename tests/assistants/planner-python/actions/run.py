"""The twin of planner/lib/program.ts."""

import asyncio
import json
import os
import random
import re
import time
import uuid
from datetime import UTC, datetime
from typing import NotRequired, TypedDict

from shimpz import Context, FetchError, File, InputOption, InputRequest, Limits, action


class Result(TypedDict):
    replies: list[str]
    files: NotRequired[list[File]]


@action(description="Run a program.", human_requests=["input:choice"], limits=Limits(calls=300))
async def run(program: str, *, ctx: Context) -> Result:
    result = {"replies": []}
    loose = []

    async def call(step, state):
        values = {
            "i": state["i"],
            "id": state.get("id"),
            "now": f"{time.time()}-{datetime.now(UTC):%S%f}",
            "random": f"{random.random()}-{uuid.uuid4()}-{os.urandom(2).hex()}-{''.join(set('abcd'))}",
        }

        def fill(text):
            return re.sub(r"\$(id|i|now|random)", lambda found: str(values[found[1]]), text)

        method, url = fill(step["call"]).split(" ")
        headers = {"Content-Type": "application/json", **step.get("headers", {})}
        try:
            response = await ctx.fetch(method, url, headers=headers, body=fill(step.get("body", "")) or None)
            result["replies"].append(str(response.status))
            state["id"] = response.json().get("id")
        except FetchError as error:
            result["replies"].append(str(error))

    async def perform(steps, state):
        for step in steps:
            if step.get("loose"):
                loose.append(asyncio.create_task(call(step, dict(state))))
                await asyncio.sleep(0)
            elif "call" in step:
                await call(step, state)
            if "all" in step:
                await asyncio.gather(*(perform(branch, dict(state)) for branch in step["all"]))
            for i in range(step.get("times", 0)):
                state["i"] = i
                await perform(step["do"], state)
            if "if" in step:
                taken = state.get("id") and (step["if"] == "real" or state["id"] % 2)
                await perform(step.get("do" if taken else "else", []), state)
            if "sleep" in step:
                await asyncio.sleep(step["sleep"] / 1000)
            if "describe" in step:
                ctx.describe_plan(step["describe"])
            if "file" in step:
                result.setdefault("files", []).append(ctx.create_file("made.txt", step["file"]))
            if "ask" in step:
                options = [InputOption(f"id {state.get('id')}", step["ask"])]
                request = InputRequest("choice", step["ask"], "", "Pick", options=options)
                result["replies"].append(ctx.request_input(request))
            if step.get("raise"):
                raise RuntimeError("as asked")

    await perform(json.loads(program), {"i": 0})
    return result
