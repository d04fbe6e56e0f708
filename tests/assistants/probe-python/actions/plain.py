from lib.calls import Replies, make
from shimpz import Context, action


@action(description="Call with no Integration.")
async def run(calls: list[str], *, ctx: Context) -> Replies:
    return await make(ctx, calls)
