"""The web application: the API, its errors, and the playground's files."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.trustedhost import TrustedHostMiddleware

from wordshape.errors import UserError
from wordshape.server.api import Api
from wordshape.server.batching import Busy
from wordshape.server.limits import limiting_bodies
from wordshape.tasks.model import Model

_PLAYGROUND = Path(__file__).parent / "playground"
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"


def create_app(models: Mapping[str, Model], hosts: Sequence[str] = ("*",)) -> FastAPI:
    """`hosts` are the names that a request may address."""
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(title="Wordshape", version=version("wordshape"), docs_url=None, redoc_url=None)
    app.include_router(Api(models).router)
    app.mount("/static", StaticFiles(directory=_PLAYGROUND))
    app.add_middleware(limiting_bodies)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def playground() -> FileResponse:
        return FileResponse(
            _PLAYGROUND / "index.html", headers={"Content-Security-Policy": _POLICY}
        )

    @app.exception_handler(UserError)
    async def refused(request: Request, error: UserError) -> JSONResponse:
        return _error(422, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        if "json" not in request.headers.get("content-type", ""):
            return _error(
                422, "Send JSON in UTF-8, with the header Content-Type: application/json."
            )
        first = error.errors()[0]  # FastAPI's own answer would send the whole input back.
        return _error(422, f"{'.'.join(map(str, first['loc'][:3]))[:100]}: {first['msg']}.")

    @app.exception_handler(Busy)
    async def busy(request: Request, error: Busy) -> JSONResponse:
        return _error(503, "The queue is full. Try again shortly.", {"Retry-After": "1"})

    return app


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": message.encode(errors="replace").decode()}, status, headers)
