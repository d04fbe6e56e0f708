import random
from dataclasses import dataclass, field

from shimpz.testing._script import Frame, is_for
from shimpz.testing._values import Call


@dataclass(frozen=True, eq=False)
class Exchange:
    call: Call
    reply: Frame
    #: That of the attempt which first made the call.
    invocation: Frame


@dataclass(frozen=True)
class Transcript:
    """What an operation has been given so far, for its later attempts to get again."""

    exchanges: list[Exchange] = field(default_factory=list)
    random_state: tuple[object, ...] = field(default_factory=random.getstate)


def take(exchanges: list[Exchange], call: Call) -> Exchange | None:
    """Removes the first that had this call. The body only breaks ties, as the time may be in it."""
    alike = [each for each in exchanges if is_for(each.call, call)]
    found = min(alike, key=lambda each: each.call.body != call.body, default=None)
    if found:
        exchanges.remove(found)
    return found
