"""The one doorway to cmdstanpy."""

import json
import logging
import resource
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from seedrank.errors import FitError
from seedrank.model.arrays import Floats
from seedrank.model.sampling.chain_files import read_chains
from seedrank.runtime.cores import usable_cores

CHAINS = 4
MAX_TREE_DEPTH = 10


@dataclass(frozen=True)
class Run:
    """One launch of every chain. With no `target_acceptance` nothing adapts, and warm-up only lets chains settle."""

    warmup: int
    draws: int
    target_acceptance: float | None = 0.8
    adapt_metric: bool = True
    # Each chain's starting values, or the radius around zero to draw them from.
    inits: Sequence[Mapping[str, Any]] | float = 1.0
    inv_metric: Floats | None = None
    step_size: float = 1.0
    max_tree_depth: int = MAX_TREE_DEPTH


@dataclass(frozen=True)
class Chains:
    """Every variable, the sampler's own included, as chains x draws x columns."""

    variables: dict[str, Floats]
    inv_metric: Floats | None
    step_size: float
    cpu_seconds: float
    wall_seconds: float = 0

    def __getitem__(self, name: str) -> Floats:
        return self.variables[name]

    @property
    def draws_per_chain(self) -> int:
        return int(self["lp__"].shape[1])

    def followed_by(self, later: "Chains") -> "Chains":
        """Empties this one as it goes, so that a large fit is never held twice."""
        joined = {
            name: np.concatenate([self.variables.pop(name), value], axis=1) for name, value in later.variables.items()
        }
        return replace(later, variables=joined)


def sample(executable: Path, data: Mapping[str, Any], run: Run, rng_seed: int, timeout: float | None = None) -> Chains:
    """Raises TimeoutError if a chain takes over `timeout` seconds, and FitError if Stan fails."""
    program, before = _load(executable), _children_cpu_seconds()
    adaptation: dict[str, Any] = {"adapt_engaged": False}
    if run.target_acceptance:
        adaptation = {"adapt_delta": run.target_acceptance}
        if not run.adapt_metric:
            adaptation |= {"adapt_init_phase": 0, "adapt_metric_window": 0, "adapt_step_size": run.warmup}
    with tempfile.TemporaryDirectory() as folder:
        try:
            started = time.monotonic()
            fit = program.sample(
                data=_data_file(data, Path(folder)),
                chains=CHAINS,
                parallel_chains=min(CHAINS, usable_cores()),
                seed=rng_seed,
                inits=run.inits,
                iter_warmup=run.warmup,
                iter_sampling=run.draws,
                max_treedepth=run.max_tree_depth,
                inv_metric=run.inv_metric,
                step_size=run.step_size,
                sig_figs=6,
                output_dir=folder,
                show_progress=False,
                timeout=timeout,
                **adaptation,
            )
            wall_seconds = time.monotonic() - started
            variables = read_chains([Path(file) for file in fit.csv_files], _spans(fit), run.draws)
        except (RuntimeError, ValueError) as error:
            raise FitError(f"Stan failed: {_last_words(Path(folder))} Check the free disk space and memory.") from error
        adapted = run.target_acceptance and run.adapt_metric
        inv_metric = np.mean(fit.inv_metric, axis=0) if adapted else run.inv_metric
    step_size = float(np.median(variables["stepsize__"][:, -1]))
    return Chains(variables, inv_metric, step_size, _children_cpu_seconds() - before, wall_seconds)


def log_density(executable: Path, data: Mapping[str, Any], point: Mapping[str, Any]) -> tuple[float, dict[str, Floats]]:
    """The program's log density at a point, without Jacobians, and its variables there."""
    program = _load(executable)
    density = program.log_prob(dict(point), data, jacobian=False, sig_figs=17)["lp__"].iloc[0]
    fixed = program.sample(
        data, chains=1, inits=point, fixed_param=True, iter_sampling=1, sig_figs=17, show_progress=False
    )
    return float(density), {name: value.reshape(1, -1) for name, value in fixed.stan_variables().items()}


def _data_file(data: Mapping[str, Any], folder: Path) -> str:
    # cmdstanpy would stream it through Python's slow encoder.
    file = folder / "data.json"
    file.write_text(json.dumps({name: (np.asarray(value) * 1).tolist() for name, value in data.items()}))
    return str(file)


def _last_words(folder: Path) -> str:
    lines = [
        line for file in sorted(folder.glob("*stdout*"))[:1] for line in file.read_text().split("\n") if line.strip()
    ]
    return " ".join(lines[-1].split())[:200].rstrip(".") + "." if lines else "it gave no reason."


def _spans(fit: Any) -> dict[str, slice]:
    declared = {**fit.metadata.method_vars, **fit.metadata.stan_vars}
    return {name: slice(variable.start_idx, variable.end_idx) for name, variable in declared.items()}


def _load(executable: Path) -> Any:
    import cmdstanpy

    logging.getLogger("cmdstanpy").disabled = True
    return cmdstanpy.CmdStanModel(exe_file=executable)


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
