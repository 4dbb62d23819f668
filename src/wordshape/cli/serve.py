"""The command `serve`."""

from typing import Annotated

from cyclopts import Parameter, validators

from wordshape.cli.options import Threads
from wordshape.threads import limit_threads


def serve(
    *models: str,
    host: str = "127.0.0.1",
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8000,
    threads: Threads | None = None,
) -> None:
    """Serve models over HTTP, with a playground at `/`.

    Args:
        models: Model folders, exported or not, or the names of shipped models.
        host: The address to listen on. By default only this machine can connect.
        port: The port; 0 takes a free one.
        threads: CPU threads to use.
    """
    limit_threads(threads)
    from wordshape import server

    server.serve(models, host, port)
