"""Runs Stan programs through CmdStan's command line, because cmdstanpy does not offer its static HMC."""

import json
import math
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from seedrank.core.errors import FitError
from seedrank.core.processes.cores import on_every_core
from seedrank.model.arrays import Floats
from seedrank.model.sampling.chain_files import ChainReader

CHAINS = 4
MAX_TREE_DEPTH = 10
# Each transition's step is drawn from this share either side of its size, so that no path ends where it began.
STEP_JITTER = 0.3


@dataclass(frozen=True)
class Run:
    """A run launches every chain once. With no `target_acceptance`, nothing adapts and warm-up only settles."""

    warmup: int
    draws: int
    target_acceptance: float | None = 0.8
    # Each chain's starting values. With none, Stan draws them.
    inits: Sequence[Mapping[str, Any]] = ()
    inv_metric: Floats | None = None
    step_size: float = 1.0
    max_tree_depth: int = MAX_TREE_DEPTH
    # The leapfrog steps in each transition of static HMC. With none, NUTS chooses them.
    steps: int | None = None
    # The transitions from one draw to the next.
    thin: int = 1

    def arguments(self) -> list[str]:
        engine = f"engine=nuts max_depth={self.max_tree_depth}"
        if self.steps:
            # Stan rounds the number of steps down.
            engine = f"engine=static int_time={(self.steps + 0.5) * self.step_size} stepsize_jitter={STEP_JITTER}"
        adapt = f"delta={self.target_acceptance}" if self.target_acceptance else "engaged=0"
        metric = "" if self.inv_metric is None else "metric_file=metric.json"
        return (
            f"method=sample num_warmup={self.warmup} num_samples={self.draws * self.thin} thin={self.thin}"
            f" adapt {adapt} algorithm=hmc {engine} stepsize={self.step_size} {metric}"
        ).split()


@dataclass(frozen=True)
class Chains:
    """These hold every variable, the sampler's own included, as chains x draws x columns."""

    variables: dict[str, Floats]
    step_size: float
    thin: int = 1

    def __getitem__(self, name: str) -> Floats:
        return self.variables[name]

    @property
    def draws_per_chain(self) -> int:
        return int(self["lp__"].shape[1])

    def followed_by(self, later: "Chains") -> "Chains":
        """Append later draws. This empties both as it goes, so that a large fit is never held twice."""
        joined = {
            name: np.concatenate([self.variables.pop(name), later.variables.pop(name)], axis=1)
            for name in list(later.variables)
        }
        return replace(later, variables=joined)


class Sampler:
    """A sampler is a program with its data. It keeps count of the time spent in Stan."""

    def __init__(self, executable: Path, data: Mapping[str, Any], deadline: float = math.inf) -> None:
        self.cpu_seconds = self.wall_seconds = 0.0
        self._executable, self._data, self._deadline = executable, _json(data), deadline

    def sample(self, run: Run, rng_seed: int, digits: int = 6) -> Chains:
        """Run every chain. This raises TimeoutError at the deadline, and FitError if Stan fails."""
        reader = ChainReader(len(run.inits) or CHAINS, run.draws, np.float32 if digits < 8 else np.float64)
        with self._workspace() as folder:
            if run.inv_metric is not None:
                (folder / "metric.json").write_text(_json({"inv_metric": run.inv_metric}))

            def run_chain(chain: int) -> None:
                start = [f"id={chain + 1}", "random", f"seed={rng_seed}"]
                if run.inits:
                    (folder / f"init{chain}.json").write_text(_json(run.inits[chain]))
                    start.append(f"init=init{chain}.json")
                output = self._launch(folder, f"chain{chain}.csv", digits, [*start, *run.arguments()])
                reader.read(chain, output)
                output.unlink()

            on_every_core(run_chain, range(reader.chains))
        variables = reader.variables
        if not run.steps:
            return Chains(variables, float(np.median(variables["stepsize__"][:, -1])), run.thin)
        # Static HMC does not flag a divergence. Its acceptance is exp(-energy error), which is then zero.
        accepted = variables["accept_stat__"]
        variables["divergent__"] = np.where(accepted > 0, 0.0, 1.0)
        variables["n_leapfrog__"], variables["treedepth__"] = np.full_like(accepted, run.steps), np.zeros_like(accepted)
        return Chains(variables, run.step_size, run.thin)

    def gradients(self, points: Mapping[str, Floats], *, jacobian: bool = True) -> Floats:
        """Return a row per point: the log density, and then its slopes on the sampled scale.

        Parameters are in the program's order. Each has a value per point if it is a `real`, and else a row.
        """
        columns = [
            name if value.ndim == 1 else f"{name}.{n + 1}"
            for name, value in points.items()
            for n in range(value[0].size)
        ]
        with self._workspace() as folder:
            table = np.column_stack(list(points.values()))
            np.savetxt(folder / "points.csv", table, "%.17g", ",", header=",".join(columns), comments="")
            method = ["log_prob", "constrained_params=points.csv", f"jacobian={jacobian:d}"]
            output = self._launch(folder, "gradients.csv", 17, method)
            return np.loadtxt(output, delimiter=",", comments=("#", "lp__"), ndmin=2)

    def _launch(self, folder: Path, output: str, digits: int, arguments: Sequence[str]) -> Path:
        files = ["data", "file=data.json", "output", f"file={output}", f"sig_figs={digits}", "refresh=0"]
        left = self._deadline - time.monotonic()
        try:
            done = subprocess.run(
                [self._executable, *files, *arguments],
                cwd=folder,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=left if left < math.inf else None,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        if done.returncode:
            last_words = " ".join(done.stdout.strip().rpartition("\n")[2].split())[:200].rstrip(".")
            raise ValueError(last_words or "it gave no reason")
        return folder / output

    @contextmanager
    def _workspace(self) -> Iterator[Path]:
        cpu, wall = _children_cpu_seconds(), time.monotonic()
        try:
            with tempfile.TemporaryDirectory() as name:
                (Path(name) / "data.json").write_text(self._data)
                yield Path(name)
        except ValueError as error:
            raise FitError(f"Stan failed: {error}. Check the free disk space and memory.") from error
        finally:
            self.cpu_seconds += _children_cpu_seconds() - cpu
            self.wall_seconds += time.monotonic() - wall


def _json(values: Mapping[str, Any]) -> str:
    # Multiplying by one turns flags into numbers.
    return json.dumps({name: (np.asarray(value) * 1).tolist() for name, value in values.items()})


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
