"""What one client may ask of the server."""

from collections.abc import Sequence

import regex
from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BODY_BYTES = 1_000_000
LINE_CHARACTERS = 5000
INPUTS = 1000
BEAM = 20
"""And the longest n-best list."""
REQUEST_WORK = 500_000
QUEUE_WORK = 2_000_000
SENTENCE = 25
"""What a sentence costs beyond its characters."""
QUEUE_REQUESTS = 256
NOISE_CHARACTERS, NOISE_KINDS = 100_000, 4

_INNER_END = regex.compile(r"[\p{Sentence_Terminal}…](?!$)")


def work(lines: Sequence[str], beam: int) -> int:
    """Characters times beam. A model that does not search has the beam 0, and pays by character."""
    characters = sum(map(len, lines))
    sentences = sum(1 + len(_INNER_END.findall(line)) for line in lines)
    return (characters + SENTENCE * sentences) * beam or characters // 2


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
