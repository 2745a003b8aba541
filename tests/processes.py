"""`seedrank` as a real process."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

QUICK_MODEL = '[leagues.main]\nmodel = "inverse-gamma"\n'


def eventually(condition, patience_seconds=120):
    deadline = time.monotonic() + patience_seconds
    while True:
        asked_at = time.monotonic()
        if value := condition():
            return value
        assert time.monotonic() < deadline, "it never happened"
        # A costly question is asked less often, so that it leaves the cores to whatever it waits for.
        time.sleep(min(0.02 + 10 * (time.monotonic() - asked_at), 0.3))


class Running:
    """Its temporary folder is its own, and so marks every process that it starts."""

    def __init__(self, arguments, environment, **options):
        self.scratch = Path(tempfile.mkdtemp(dir=".")).resolve()
        self._log = self.scratch.with_suffix(".log")
        variables = os.environ | {f"SEEDRANK_{name.upper()}": str(value) for name, value in environment.items()}
        with self._log.open("w") as log:
            command = [sys.executable, "-m", "seedrank", *arguments]
            self.process = subprocess.Popen(
                command, env=variables | {"TMPDIR": str(self.scratch)}, stdout=log, stderr=log, **options
            )

    @property
    def output(self):
        return self._log.read_text()

    def events(self, name):
        return [line for line in map(json.loads, self.output.split("\n")[:-1]) if line["event"] == name]

    def descendants(self, program=""):
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                is_ours = f"TMPDIR={self.scratch}/".encode() in (folder / "environ").read_bytes()
                if is_ours and program.encode() in (folder / "cmdline").read_bytes():
                    found.append(int(folder.name))
        return found

    def freeze_sampler(self):
        """Waits for a chain, and hangs it."""

        def freeze():
            for chain in self.descendants("method=sample"):
                with suppress(ProcessLookupError):
                    os.kill(chain, signal.SIGSTOP)
                    return chain
            return None

        return eventually(freeze)


@contextmanager
def running(*arguments, preexec_fn=None, **environment):
    started = Running(arguments, environment, preexec_fn=preexec_fn)
    try:
        yield started
    finally:
        started.process.kill()
        started.process.wait()


def serving(**environment):
    return running("serve", **{"sync_interval_seconds": 1, "refit_interval_seconds": 1, **environment})
