from collections import Counter
from typing import Literal

import httpx
from pydantic import BaseModel
from shimpz import action


class Counts(BaseModel):
    by_label: dict[str, int]


@action(description="Count a repository's issues by label.", integrations=["github"], effect="read_only")
def run(repo: str, state: Literal["open", "closed"] = "open") -> Counts:
    counts = Counter()
    url = f"https://api.github.com/repos/{repo}/issues?state={state}&per_page=100"
    while url:
        page = httpx.get(url).raise_for_status()
        counts.update(label["name"] for issue in page.json() for label in issue["labels"])
        url = page.links.get("next", {}).get("url")
    return Counts(by_label=counts)
