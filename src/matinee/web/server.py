"""Running the application, in one process or several."""

import asyncio
import json
import os
import socket
import time
from collections.abc import Collection
from contextlib import ExitStack
from multiprocessing import parent_process
from select import select
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from matinee import opening

SETTINGS = "MATINEE_WORKER"  # workers are new processes, and learn what to serve from their environment
SHUTDOWN_TIMEOUT_S = 30  # for requests under way to finish
BURST_PAUSE_S = 0.001  # long enough for another worker to wake


class _SharedSocket(socket.socket):
    def accept(self) -> tuple[socket.socket, Any]:
        accepted = super().accept()
        if select([self], [], [], 0)[0]:  # more are waiting
            time.sleep(BURST_PAUSE_S)
        return accepted


class SharingLoop(asyncio.SelectorEventLoop):
    """Pauses within a burst of connections. Else the first worker to wake takes them all, and keeps them."""

    async def create_server(self, *args: Any, sock: Any = None, **options: Any) -> asyncio.Server:
        return await super().create_server(*args, sock=_SharedSocket(fileno=sock.dup().detach()), **options)


def serve(
    library: str | None, host: str, port: int, workers: int, hosts: Collection[str], filters: dict[str, Any]
) -> None:
    os.environ[SETTINGS] = json.dumps([library, [host, *hosts], filters])
    with ExitStack() as stack:
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(TemporaryDirectory(prefix="matinee-"))
        uvicorn.run(
            f"{__name__}:worker",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            loop=f"{__name__}:SharingLoop" if workers > 1 else "auto",
            http="matinee.web.stalls:StallTimeoutProtocol",
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_S,
        )


def _end_with_parent() -> None:
    """Workers that outlived a killed server would keep its port from the next."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def worker() -> ASGIApp:
    from threadpoolctl import threadpool_limits

    from matinee.web.app import create_app

    Thread(target=_end_with_parent, daemon=True).start()
    threadpool_limits(1)  # an answer is many small products, and the other cores are for other workers
    library, hosts, filters = json.loads(os.environ[SETTINGS])
    # A server that began on the starter moves on to the user's own library once there is one.
    watch = None if opening.named(library) == opening.STARTER else opening.folder(library)
    opened = opening.open(library)
    served = opened.limited(**filters) if filters else opened
    return create_app(served, os.environ.get("MATINEE_TOKEN", "").strip(), hosts, watch)
