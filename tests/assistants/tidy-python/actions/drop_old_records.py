from datetime import UTC, datetime

import httpx
from pydantic import BaseModel
from shimpz import action


class Listed(BaseModel):
    id: str
    name: str
    modified_on: datetime


class Dropped(BaseModel):
    stale: list[str] = []


@action(description="Delete the DNS records that nobody has changed for a year.", integrations=["cloudflare"])
async def run() -> Dropped:
    dropped = Dropped()
    async with httpx.AsyncClient(base_url="https://api.cloudflare.com/client/v4") as api:
        for zone in (await api.get("/zones")).json()["result"]:
            path = f"/zones/{zone['id']}/dns_records"
            for record in map(Listed.model_validate, (await api.get(path)).json()["result"]):
                if (datetime.now(UTC) - record.modified_on).days > 365:
                    await api.delete(f"{path}/{record.id}")
                    dropped.stale.append(record.name)
    return dropped
