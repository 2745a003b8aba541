"""Runs the website's process, which `process.py` starts with a listening socket and a pipe to the service."""

import gc
import os
import resource
import socket
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

import uvicorn

from seedrank.core.progress import use_structured_lines
from seedrank.site.web.app import create_app
from seedrank.site.web.reads import Link

MOST_CONNECTIONS = 4000


def main(listener: int, pipe: int) -> None:
    use_structured_lines()
    service = Connection(pipe)
    link = Link()
    app = create_app(service.recv(), link)

    def listen_until_the_service_ends() -> None:
        try:
            link.keep_asking(service)
        finally:
            os._exit(0)

    threading.Thread(target=listen_until_the_service_ends, daemon=True).start()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(2 * MOST_CONNECTIONS, hard)), hard))
    # A thread that forecasts would otherwise keep each cached reply waiting 5 ms at a time.
    sys.setswitchinterval(0.001)
    gc.freeze()
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        limit_concurrency=MOST_CONNECTIONS,
    )
    uvicorn.Server(config).run([socket.socket(fileno=listener)])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
