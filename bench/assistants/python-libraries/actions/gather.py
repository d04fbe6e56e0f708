import asyncio

import httpx
from shimpz import action


@action(effect="read_only", description="Read sixteen pages at once.")
async def run() -> dict[str, int]:
    async with httpx.AsyncClient(base_url="https://api.example.com") as client:
        replies = await asyncio.gather(*(client.get("/slow", params={"page": page}) for page in range(16)))
    return {"read": sum(reply.is_success for reply in replies)}
