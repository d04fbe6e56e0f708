from typing import TypedDict

from shimpz import Context, File, InputOption, InputRequest, action, integer, text

TITLE = text("Go ahead?", max_length=80)
WHY = text("It makes the calls in its input.", max_length=500)
INPUTS = ["input:text", "input:textarea", "input:phone", "input:select", "input:choice", "input:choices"]


class Answers(TypedDict):
    answers: list[str]


@action(description="Ask one of everything, then read a file.", human_requests=[*INPUTS, "auth:password"])
async def run(document: File, *, ctx: Context) -> Answers:
    def ask(kind, **more):
        return ctx.request_input(InputRequest(kind=kind, title=TITLE, description=WHY, label=TITLE, **more))

    options = [InputOption(value=value, label=TITLE) for value in ("red", "green")]
    answers = [
        ask("text", max_length=5),
        ask("textarea"),
        ask("phone"),
        ask("select", options=options),
        ask("choice", options=options, required=False),
        *ask("choices", options=options),
    ]
    ctx.request_auth(
        "password", title=text("Read {size} bytes?", size=integer(document.size, digits=7)), description=WHY
    )
    return {"answers": [*answers, document.media_type, document.read().decode()]}
