import json
from typing import Annotated, Literal, NotRequired, TypedDict

from shimpz import Context, Idempotency, InputRequest, Mutating, action, text

LABEL = "[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
ADDRESS = {"maxLength": 254, "pattern": rf"^[a-zA-Z0-9._+'=-]+@{LABEL}(\.{LABEL})+$"}


class Result(TypedDict):
    outcome: Literal["accepted", "refused"]
    id: NotRequired[Annotated[str, "Resend's id for the email."]]
    reason: NotRequired[Annotated[str, "Why nothing was sent."]]


@action(
    description="Send a plain-text email.",
    stored_inputs=["api-key"],
    human_requests=["input:password"],
    effect=Mutating(
        idempotency=Idempotency(
            provider="api.resend.com",
            key_location="header",
            key_name="Idempotency-Key",
            scope="endpoint",
            retention_seconds=86_400,
            same_payload_required=True,
        )
    ),
)
async def run(
    sender: Annotated[str, "A bare address on a domain that is verified in Resend.", ADDRESS],
    recipient: Annotated[str, "One bare address, such as name@example.com.", ADDRESS],
    subject: Annotated[str, "One line.", {"maxLength": 200, "pattern": r"^[^\r\n]+$"}],
    body: Annotated[str, "Plain text.", {"minLength": 1, "maxLength": 20_000}],
    *,
    ctx: Context,
) -> Result:
    ctx.request_input(
        InputRequest(
            kind="password",
            stored_input="api-key",
            title=text("Connect Resend"),
            description=text("Paste a key from the API Keys page of Resend. Sending access is enough."),
            label=text("API key"),
        )
    )
    ctx.describe_plan("This sends an email, which cannot be recalled.")
    response = await ctx.fetch(
        "POST",
        "https://api.resend.com/emails",
        headers={"Content-Type": "application/json", "Idempotency-Key": ctx.operation_id},
        body=json.dumps({"from": sender, "to": [recipient], "subject": subject, "text": body}),
    )
    if response.status == 200:
        return {"outcome": "accepted", "id": response.json().get("id", "")}

    message = "" if response.status == 401 else response.json().get("message", "")
    # A bad key also comes as a 400 or 403, under the same error name as a bad address.
    if response.status == 401 or message.startswith("API key is invalid"):
        ctx.reject_stored_input("api-key")
    return {"outcome": "refused", "reason": f"Resend refused: {message[:300]}"}
