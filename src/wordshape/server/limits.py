"""What one client may ask of the server."""

from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BODY_BYTES = 1_000_000
LINE_CHARACTERS = 5000
INPUTS = 1000
BEAM = 20
"""And the longest n-best list."""
REQUEST_WORK = 500_000
QUEUE_WORK = 2_000_000
"""Work is characters times beam."""
QUEUE_REQUESTS = 256
NOISE_CHARACTERS, NOISE_KINDS = 100_000, 4


def limiting_bodies(app: ASGIApp) -> ASGIApp:
    """Refuse a large body by its declared length, or as soon as too much of it has come."""

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        declared, size = int(dict(scope.get("headers", ())).get(b"content-length", 0)), 0

        async def counting() -> Message:
            nonlocal size
            message = {} if declared > BODY_BYTES else await receive()
            size += len(message.get("body", b""))
            if max(declared, size) > BODY_BYTES:
                raise HTTPException(413, f"A request has at most {BODY_BYTES:,} bytes. Split it.")
            return message

        await app(scope, counting, send)

    return limited
