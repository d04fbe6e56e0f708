import httpx
from pydantic import BaseModel
from shimpz import action


class Zone(BaseModel):
    id: str
    status: str


@action(integrations=["cloudflare"], effect="read_only", description="Find the zone of a domain.")
async def run(domain: str) -> Zone:
    async with httpx.AsyncClient(base_url="https://api.cloudflare.com/client/v4") as client:
        reply = await client.get("/zones", params={"name": domain})
    return Zone.model_validate(reply.json()["result"][0])
