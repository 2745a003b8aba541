"""Runs the embedded Postgres: a cluster in a folder of the home, on loopback behind a generated password."""

import json
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil

from seedrank.core.errors import SetupError
from seedrank.core.processes.packages import ensure_installed, locked, readable_by_all
from seedrank.core.progress import log

NEWEST_MAJOR = 18
_USER = "seedrank"
_NO_SUCH_PID = 2**31 - 1


def programs_folder(cache: Path, major: int) -> Path:
    return ensure_installed(cache, f"postgresql-{major}", [f"postgresql {major}.*"]) / "bin"


@dataclass(frozen=True)
class EmbeddedPostgres:
    home: Path
    cache: Path
    name: str = "postgres"

    @property
    def _folder(self) -> Path:
        return self.home / self.name

    @property
    def _data(self) -> Path:
        return self._folder / "data"

    @property
    def _pid_file(self) -> Path:
        """Return the file whose lines are pid, data folder, start time, port, sockets, address, memory and state."""
        return self._data / "postmaster.pid"

    @property
    def _login_file(self) -> Path:
        return self.home / f"{self.name}-login.json"

    def url(self) -> str:
        """Return the server's URL, after installing, creating and starting it as needed."""
        # Even a running server reads its installation, which the user may have deleted.
        self._programs()
        if not self._is_ready():
            with readable_by_all(), locked(self._folder, "start Postgres"):
                if not self._data.exists():
                    self._create()
                if not self._is_ready():
                    self._start()
        login = json.loads(self._login_file.read_text())
        return f"postgresql://{_USER}:{login['password']}@127.0.0.1:{login['port']}/{_USER}"

    def stop(self) -> bool:
        """Stop the server, and return whether it was running."""
        if not self._is_ready():
            return False
        with locked(self._folder, "start Postgres"):
            self._run("pg_ctl", "stop", "--mode=fast", "--wait", "--pgdata", str(self._data))
        return True

    def _programs(self) -> Path:
        """Return the folder of the programs of the major version that made this cluster."""
        made_by = self._data / "PG_VERSION"
        return programs_folder(self.cache, int(made_by.read_text()) if made_by.exists() else NEWEST_MAJOR)

    def _is_ready(self) -> bool:
        try:
            lines = self._pid_file.read_text().splitlines()
            return lines[7].strip() == "ready" and not _is_free(int(lines[3])) and self._may_be_server(int(lines[0]))
        except (OSError, IndexError, ValueError):
            return False

    def _may_be_server(self, pid: int) -> bool:
        """Say whether the process may be this server. After a reboot, any other process can have its pid."""
        try:
            program, *arguments = psutil.Process(abs(pid)).cmdline() or [""]
        except psutil.Error as error:
            return isinstance(error, psutil.AccessDenied)
        folders = [Path(folder) for option, folder in pairwise(arguments) if option == "-D"]
        is_another = any(folder.is_absolute() and folder.resolve() != self._data.resolve() for folder in folders)
        return Path(program).name == "postgres" and not is_another

    def _disown_reused_pid(self) -> None:
        """Overwrite a pid that Postgres would take for its own. The file stays, for its check on orphaned backends."""
        with suppress(FileNotFoundError, ValueError):
            pid, rest = self._pid_file.read_text().split("\n", 1)
            if not self._may_be_server(int(pid)):
                self._pid_file.write_text(f"{_NO_SUCH_PID}\n{rest}")

    def _create(self) -> None:
        log(f"Creating a Postgres database in {self._folder}")
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if os.geteuid() == 0:
            # Postgres refuses to run as root.
            account = next((each for each in pwd.getpwall() if each.pw_name == "postgres"), pwd.getpwnam("nobody"))
            os.chown(self._folder, account.pw_uid, account.pw_gid)
        password, unfinished = secrets.token_urlsafe(24), self._folder / "data.new"
        self._save_login(password, _free_port())
        shutil.rmtree(unfinished, ignore_errors=True)
        password_file = self._folder / "password"
        password_file.write_text(password)
        options = ["--encoding=UTF8", "--locale=C", "--auth=scram-sha-256", f"--pwfile={password_file}"]
        self._run("initdb", *options, f"--username={_USER}", str(unfinished))
        password_file.unlink()
        self._run("postgres", "--single", "-D", str(unfinished), "postgres", stdin=f"CREATE DATABASE {_USER}\n")
        unfinished.rename(self._data)

    def _start(self) -> None:
        login = json.loads(self._login_file.read_text())
        self._disown_reused_pid()
        if not self._is_starting():
            port = login["port"] if _is_free(login["port"]) else _free_port()
            self._save_login(login["password"], port)
            # Statements stay out of the log, since they can hold the names of racers who later delete their accounts.
            settings = "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c log_min_error_statement=panic"
            options = ["--options", f"-p {port} {settings} -c log_checkpoints=off", "--log", "server.log"]
            self._run("pg_ctl", "start", "--wait", "--timeout=120", "--pgdata", str(self._data), *options)

    def _is_starting(self) -> bool:
        """Wait for a server that is recovering or shutting down, and return whether it came up."""
        deadline = time.monotonic() + 60
        while self._run("pg_ctl", "status", "--pgdata", str(self._data), check=False) and time.monotonic() < deadline:
            if self._is_ready():
                return True
            time.sleep(0.2)
        return False

    def _save_login(self, password: str, port: int) -> None:
        unfinished = self._login_file.with_suffix(".new")
        unfinished.touch(mode=0o600)
        unfinished.write_text(json.dumps({"password": password, "port": port}))
        unfinished.replace(self._login_file)

    def _run(self, program: str, *arguments: str, stdin: str = "", check: bool = True) -> bool:
        user = group = extra_groups = None
        if os.geteuid() == 0:
            user, group, extra_groups = self._folder.stat().st_uid, self._folder.stat().st_gid, list[int]()
            self._let_in(user)
        process = subprocess.run(
            [self._programs() / program, *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            cwd=self._folder,
            env={"PATH": os.defpath, "LC_ALL": "C"},
            user=user,
            group=group,
            extra_groups=extra_groups,
            start_new_session=True,
        )
        if check and process.returncode:
            cause = " ".join(process.stderr.split())[:200]
            raise SetupError(f"Postgres ({program}) failed: {cause} See {self._folder / 'server.log'}.")
        return not process.returncode

    def _let_in(self, user: int) -> None:
        """Let the server's user pass through seedrank's own folders. Folders above them are not ours to open."""
        for variable, folder in (("SEEDRANK_HOME", self.home), ("SEEDRANK_CACHE", self.cache)):
            folder.chmod(folder.stat().st_mode | 0o011)
            for parent in folder.parents:
                if not (parent.stat().st_mode & 0o001 or parent.stat().st_uid == user):
                    raise SetupError(
                        f"Postgres cannot run as root, and no other user may enter {parent}. "
                        f"Set {variable} to a folder outside it."
                    )


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def _free_port() -> int:
    """Pick a free port below the range of outgoing connections, so that it is still free after a restart."""
    return next(port for _ in range(1000) if _is_free(port := 15432 + secrets.randbelow(15000)))
