"""Works out the plans of an operation that has run, by running it again as Team would while it plans."""

import contextlib
import random
from collections.abc import Sequence
from typing import Any

from shimpz._types.signature import InvalidResultError
from shimpz.testing._access import Route, is_write, sample_for
from shimpz.testing._channel import ScriptedChannel
from shimpz.testing._patches import sleeping_through
from shimpz.testing._script import Frame, is_for, reply_frame
from shimpz.testing._transcript import Exchange, Transcript, take
from shimpz.testing._values import Call, Plan, Reply, ScriptError

_USUAL_CALLS = 200
# What a call may have got from a made-up reply, or from a member which that lacks.
_IN_A_PATH = ("/None/", "/null/")
_ANYWHERE = ("undefined", "tokenward-held", "2147483647")
# Team drops these. The last quotes the previous reply.
_UNSENT_HEADERS = ("content-length", "x-stripe-client-telemetry")


class _PlanningEndsError(Exception):
    pass


class Planner:
    def __init__(self, run: Any, transcript: Transcript, reads: Sequence[Route]) -> None:
        self._run = run
        self._transcript = transcript
        self._reads = reads
        self._writes = [each for each in transcript.exchanges if is_write(each.call, reads)]

    def plans(self) -> list[Plan]:
        if self._writes and self._run.__shimpz_action__.effect == "read_only":
            raise ScriptError(f"Team refuses a read_only Action's write: {self._writes[0].call}")
        plans: list[Plan] = []
        unsent, before = list(self._writes), 0
        while unsent:
            plans.append(plan := self._hold(unsent[0], before))
            before = self._transcript.exchanges.index(unsent[0])
            # An approved write is sent only if the Action makes it again. The first always is, as
            # nothing was made up before it.
            for index, held in enumerate(plan.writes):
                if not unsent or (index and not self._is_same(held, unsent[0])):
                    break
                plan.writes[index] = unsent.pop(0).call
        return plans

    def _is_same(self, held: Call, made: Exchange) -> bool:
        """Unlike the sandbox, this process replays no clock, so what differs in every run is left aside."""
        differing = _differences(held, made.call)
        if not differing:
            return True
        again = self._hold(made, len(self._transcript.exchanges)).writes[0]
        return differing <= _differences(again, made.call)

    def _hold(self, first: Exchange, recorded: int) -> Plan:
        """Replays the writes before `first`. The first `recorded` calls count towards no limit."""
        exchanges, unsent = self._transcript.exchanges, set(self._writes[self._writes.index(first) :])
        unused = [each for each in exchanges if each not in unsent]
        held: list[Call] = []
        made: list[Call] = []
        innocent: set[str] = set()
        allowed = getattr(self._run.__shimpz_action__.limits, "calls", None) or _USUAL_CALLS

        def reply(call: Call) -> Frame:
            nonlocal allowed
            writes = is_write(call, self._reads)
            is_repeat = not writes and (call in made or any(each.url == call.url for each in held))
            made.append(call)
            known = take(unused, call)
            if known and (writes or exchanges.index(known) < recorded):
                return known.reply
            allowed -= 1
            if held and (allowed < 0 or is_repeat or _traces_in(call) - innocent):
                raise _PlanningEndsError
            if known:
                return known.reply
            if not writes:
                raise _PlanningEndsError
            innocent.update(_traces_in(call))
            held.append(call)
            return reply_frame(Reply(call.method, call.url, json=sample_for(call)))

        def on_sleep(_: float) -> None:
            if held:
                raise _PlanningEndsError

        channel = ScriptedChannel(reply, on_sleep)
        complete = self._returns(channel, first.invocation)
        if not (held and is_for(held[0], first.call)):
            raise ScriptError(
                f"Run again, the Action did not get to {first.call}\n"
                "It must make the same calls each time. In a test, module state lasts between attempts."
            )
        return Plan(held, channel.notes, complete)

    def _returns(self, channel: ScriptedChannel, invocation: Frame) -> bool:
        with contextlib.ExitStack() as stack:
            stack.enter_context(sleeping_through(channel))
            stack.callback(random.setstate, random.getstate())
            random.setstate(self._transcript.random_state)
            try:
                return bool(channel.attempt(self._run, invocation)["type"] == "result")
            except (Exception, SystemExit) as error:
                # A result that was made from made-up replies need not be valid.
                return isinstance(error, InvalidResultError)


def _differences(one: Call, other: Call) -> set[str]:
    a, b = ({**call.headers, ":target": str(call), ":body": call.body} for call in (one, other))
    return {part for part in a | b if a.get(part) != b.get(part) and part not in _UNSENT_HEADERS}


def _traces_in(call: Call) -> set[str]:
    path = f"{call.url.partition('?')[0]}/"
    in_path = {word for word in _IN_A_PATH if word in path}
    return in_path | {word for word in _ANYWHERE if word in call.url or word.encode() in call.body}
