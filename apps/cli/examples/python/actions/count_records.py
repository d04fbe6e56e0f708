from typing import Annotated, TypedDict
from urllib.parse import urlencode

from shimpz import Context, action

ZONES = "https://api.cloudflare.com/client/v4/zones"


class Count(TypedDict):
    records: int


@action(integrations=["cloudflare"], effect="read_only", description="Count the DNS records of a domain.")
async def run(domain: Annotated[str, "The domain to look up.", {"maxLength": 253}], *, ctx: Context) -> Count:
    zones = (await ctx.fetch("GET", f"{ZONES}?{urlencode({'name': domain})}")).json()["result"]
    if not zones:
        raise LookupError(f"{domain} is not on this account.")
    records = await ctx.fetch("GET", f"{ZONES}/{zones[0]['id']}/dns_records")
    return {"records": records.json()["result_info"]["total_count"]}
