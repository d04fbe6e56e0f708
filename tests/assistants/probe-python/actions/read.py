from lib.calls import Replies, make
from shimpz import Context, action


@action(integrations=["cloudflare"], effect="read_only", description="Read with the Integration.")
async def run(calls: list[str], *, ctx: Context) -> Replies:
    return await make(ctx, calls)
