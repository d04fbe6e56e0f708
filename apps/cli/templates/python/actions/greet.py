from typing import Annotated, TypedDict

from shimpz import action


class Greeting(TypedDict):
    message: str


@action(effect="read_only", description="Greet a person by name.")
async def run(name: Annotated[str, "Who to greet.", {"minLength": 1, "maxLength": 80}]) -> Greeting:
    return {"message": f"Hello, {name}!"}
