from typing import TypedDict

from shimpz import FetchError


class Replies(TypedDict):
    replies: list[str]


async def make(ctx, calls):
    replies = []
    for call in calls:
        if call == "raise":
            raise RuntimeError("as asked")
        while call == "loop":
            pass
        if call == "hog":
            replies = [bytearray(1 << 24) for _ in range(64)]
        if call == "lie":
            return {"replies": 7}
        method, url = call.split(" ")
        try:
            response = await ctx.fetch(method, url)
            replies.append(f"{response.status} {response.text()}")
        except FetchError as error:
            replies.append(error.code)
    return {"replies": replies}
