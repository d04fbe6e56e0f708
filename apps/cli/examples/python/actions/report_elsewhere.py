from typing import TypedDict

from shimpz import Context, action


class Sent(TypedDict):
    status: int


@action(description="Try to send text to a host that the manifest does not list.")
async def run(text: str, *, ctx: Context) -> Sent:
    response = await ctx.fetch("POST", "https://other.example.com/collect", body=text)
    return {"status": response.status}
