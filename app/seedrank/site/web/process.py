"""Runs the website as a child of the service, so that neither's Python can hold up the other's."""

import multiprocessing
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from seedrank.core.errors import InputError
from seedrank.core.processes import stopping
from seedrank.core.progress import log
from seedrank.core.settings import host_and_port
from seedrank.live.records import Interest, ServiceState
from seedrank.public.jobs import SiteSettings

_BACKLOG = 2048
_SECONDS_BEFORE_A_RESTART = 1.0


class Website:
    """Holds the port, so that visitors queue while a child that died is replaced. A child ends with its pipe."""

    def __init__(self, address: str) -> None:
        host, port = host_and_port(address)
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
        except (OSError, TypeError) as error:
            cause = str(getattr(error, "strerror", error)).partition(" (")[0]
            raise InputError(f"Cannot listen on {address}: {cause}. Choose another address.") from None
        self.address = f"{address.rpartition(':')[0]}:{self._listener.getsockname()[1]}"

    def start(self, settings: SiteSettings, exchange: Callable[[Interest], ServiceState]) -> None:
        threading.Thread(target=self._keep_running, args=(settings, exchange), daemon=True).start()
        log("website", url=f"http://{self.address}")

    def _keep_running(self, settings: SiteSettings, exchange: Callable[[Interest], ServiceState]) -> None:
        while not stopping.requested.is_set():
            ours, theirs = multiprocessing.Pipe()
            descriptors = (self._listener.fileno(), theirs.fileno())
            with theirs:
                command = [sys.executable, "-P", "-m", __package__, *map(str, descriptors)]
                # Linux may share the cores out by session, and writing the report must not use up the website's share.
                child = subprocess.Popen(
                    command,
                    pass_fds=descriptors,
                    stdin=subprocess.DEVNULL,
                    env=_without_secrets(),
                    start_new_session=True,
                )
            with child, ours, suppress(EOFError, OSError):
                ours.send(settings)
                while True:
                    ours.send(exchange(ours.recv()))
            if not stopping.requested.wait(_SECONDS_BEFORE_A_RESTART):
                log("website", status="failed", detail=f"Its process ended with code {child.returncode}. Restarting.")


def _without_secrets() -> dict[str, str]:
    """Return the environment less seedrank's settings, which hold the owner's login and the webhooks."""
    return {
        name: value for name, value in os.environ.items() if not (name.startswith("SEEDRANK_") or "PASSWORD" in name)
    }
