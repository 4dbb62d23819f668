"""Serve models over HTTP."""

import ipaddress
import logging
import os
import socket
from collections.abc import Sequence

from wordshape import extras
from wordshape.errors import UserError
from wordshape.folder import model_name
from wordshape.tasks import load
from wordshape.text.files import FilePath

log = logging.getLogger(__name__)


def serve(models: Sequence[FilePath], host: str = "127.0.0.1", port: int = 8000) -> None:
    """Run until SIGINT or SIGTERM, and then finish the requests in flight."""
    extras.require("Serving", "fastapi", "uvicorn")
    import uvicorn

    from wordshape.server.app import create_app

    names = list(map(model_name, models))
    if not names or len(set(names)) < len(names):
        raise UserError("Give one or more models, whose folders have different names.")
    with _bound(host, port) as listener:
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        # A page elsewhere can give its own name to this address, so only our names are answered.
        hosts = [host, shown, "localhost"] if ipaddress.ip_address(address).is_loopback else ["*"]
        app = create_app(dict(zip(names, map(load, models), strict=True)), hosts)
        if hosts == ["*"]:
            log.warning("Anyone who can reach %s can use these models: there is no login.", shown)
        listener.listen()
        log.info("Serving %s at http://%s:%d/", ", ".join(names), shown, port)
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=120)
        uvicorn.Server(config).run([listener])


def _bound(host: str, port: int) -> socket.socket:
    listener = None
    try:
        # With its protocol named, asyncio switches off Nagle's delay on each connection.
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        raise UserError(
            f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port."
        ) from None
    return listener
