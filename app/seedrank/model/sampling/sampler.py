"""Runs Stan programs. No other module imports cmdstanpy to sample."""

import json
import logging
import math
import resource
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from seedrank.core.errors import FitError
from seedrank.core.processes.cores import usable_cores
from seedrank.model.arrays import Floats
from seedrank.model.sampling.chain_files import read_chains

CHAINS = 4
MAX_TREE_DEPTH = 10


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


@dataclass(frozen=True)
class Chains:
    """These hold every variable, the sampler's own included, as chains x draws x columns."""

    variables: dict[str, Floats]
    step_size: float

    def __getitem__(self, name: str) -> Floats:
        return self.variables[name]

    @property
    def draws_per_chain(self) -> int:
        return int(self["lp__"].shape[1])

    def followed_by(self, later: "Chains") -> "Chains":
        """Append later draws. This empties the earlier ones as it goes, so that a large fit is never held twice."""
        joined = {
            name: np.concatenate([self.variables.pop(name), value], axis=1) for name, value in later.variables.items()
        }
        return replace(later, variables=joined)


class Sampler:
    """A sampler is a program with its data. It keeps count of the time spent in Stan."""

    def __init__(self, executable: Path, data: Mapping[str, Any], deadline: float = math.inf) -> None:
        import cmdstanpy

        logging.getLogger("cmdstanpy").disabled = True
        self.program = cmdstanpy.CmdStanModel(exe_file=executable)
        self.cpu_seconds = self.wall_seconds = 0.0
        self._data, self._deadline = _json(data), deadline

    def sample(self, run: Run, rng_seed: int) -> Chains:
        """Run every chain. This raises TimeoutError at the deadline, and FitError if Stan fails."""
        at_once = min(CHAINS, usable_cores())
        # cmdstanpy times each chain from its own start, and chains may run in several batches.
        timeout = (self._deadline - time.monotonic()) / math.ceil(CHAINS / at_once)
        if timeout <= 0:
            raise TimeoutError
        with self._workspace() as (folder, data_file):
            inits = [_written(folder / f"init{n}.json", _json(each)) for n, each in enumerate(run.inits)]
            with self._timed():
                fit = self.program.sample(
                    data=data_file,
                    chains=CHAINS,
                    parallel_chains=at_once,
                    seed=rng_seed,
                    inits=inits or None,
                    iter_warmup=run.warmup,
                    iter_sampling=run.draws,
                    max_treedepth=run.max_tree_depth,
                    inv_metric=run.inv_metric,
                    step_size=run.step_size,
                    sig_figs=6,
                    output_dir=folder,
                    show_progress=False,
                    timeout=timeout if timeout < math.inf else None,
                    adapt_engaged=bool(run.target_acceptance),
                    adapt_delta=run.target_acceptance,
                )
            variables = read_chains([Path(file) for file in fit.csv_files], _spans(fit), run.draws)
        return Chains(variables, float(np.median(variables["stepsize__"][:, -1])))

    def gradients(self, points: Mapping[str, Floats], *, jacobian: bool = True) -> Any:
        """Return a data frame with a row per point: the log density as `lp__`, and its slopes on the sampled scale.

        Parameters are in the program's order. Each has a value per point if it is a `real`, and else a row.
        """
        columns = [
            name if value.ndim == 1 else f"{name}.{n + 1}"
            for name, value in points.items()
            for n in range(value[0].size)
        ]
        with self._workspace() as (folder, data_file), self._timed():
            file = folder / "points.csv"
            np.savetxt(
                file, np.column_stack(list(points.values())), "%.17g", ",", header=",".join(columns), comments=""
            )
            return self.program.log_prob(str(file), data_file, jacobian=jacobian, sig_figs=17)

    @contextmanager
    def _workspace(self) -> Iterator[tuple[Path, str]]:
        with tempfile.TemporaryDirectory() as name:
            try:
                yield Path(name), _written(Path(name) / "data.json", self._data)
            except (RuntimeError, ValueError) as error:
                raise FitError(
                    f"Stan failed: {_last_words(Path(name))} Check the free disk space and memory."
                ) from error

    @contextmanager
    def _timed(self) -> Iterator[None]:
        cpu, wall = _children_cpu_seconds(), time.monotonic()
        try:
            yield
        finally:
            self.cpu_seconds += _children_cpu_seconds() - cpu
            self.wall_seconds += time.monotonic() - wall


def _json(values: Mapping[str, Any]) -> str:
    # cmdstanpy would stream them through Python's slow encoder.
    return json.dumps({name: (np.asarray(value) * 1).tolist() for name, value in values.items()})


def _written(file: Path, text: str) -> str:
    file.write_text(text)
    return str(file)


def _last_words(folder: Path) -> str:
    lines = [
        line for file in sorted(folder.glob("*stdout*"))[:1] for line in file.read_text().split("\n") if line.strip()
    ]
    return " ".join(lines[-1].split())[:200].rstrip(".") + "." if lines else "it gave no reason."


def _spans(fit: Any) -> dict[str, slice]:
    declared = {**fit.metadata.method_vars, **fit.metadata.stan_vars}
    return {name: slice(variable.start_idx, variable.end_idx) for name, variable in declared.items()}


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
