from typing import TypedDict
from urllib.parse import quote

from shimpz import Context, action


class Zone(TypedDict):
    id: str
    status: str


@action(integrations=["cloudflare"], effect="read_only", description="Find the zone of a domain.")
async def run(domain: str, *, ctx: Context) -> Zone:
    reply = await ctx.fetch("GET", f"https://api.cloudflare.com/client/v4/zones?name={quote(domain)}")
    [zone] = reply.json()["result"]
    return {"id": zone["id"], "status": zone["status"]}
