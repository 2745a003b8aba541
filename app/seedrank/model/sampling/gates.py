"""States what a fit must pass to be published."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.draws import SCALAR, Axis
from seedrank.model.sampling.convergence import convergence
from seedrank.model.sampling.sampler import MAX_TREE_DEPTH, Chains

MAX_RHAT = 1.02
MIN_ESS = 400
MAX_DIVERGENT_SHARE = 0.0025
MIN_EFMI = 0.2
_SUSPECTS_OF_A_KIND = 4


@dataclass(frozen=True)
class Diagnostics:
    """These are stored with the fit, limits included, so that the views show what it was held to."""

    draws: int
    max_rhat: float
    min_ess_bulk: float
    min_ess_tail: float
    divergences: int
    min_efmi: float
    tree_depth_hits: int
    mean_leapfrogs: float
    rhat_gate: float = field(default_factory=lambda: MAX_RHAT)
    ess_gate: float = field(default_factory=lambda: MIN_ESS)
    divergent_share_gate: float = field(default_factory=lambda: MAX_DIVERGENT_SHARE)
    efmi_gate: float = field(default_factory=lambda: MIN_EFMI)

    # Each test is written so that NaN fails it.
    @property
    def mixing_failures(self) -> list[str]:
        """Return the failures that more draws can cure."""
        checks = [
            (self.max_rhat < MAX_RHAT, f"R-hat {self.max_rhat:.3f} is not under {MAX_RHAT}"),
            (self.min_ess_bulk >= MIN_ESS, f"bulk ESS {self.min_ess_bulk:.0f} is under {MIN_ESS}"),
            (self.min_ess_tail >= MIN_ESS, f"tail ESS {self.min_ess_tail:.0f} is under {MIN_ESS}"),
        ]
        return [reason for passed, reason in checks if not passed]

    @property
    def geometry_failures(self) -> list[str]:
        """Return the failures that need smaller steps."""
        checks = [
            (self.divergences < MAX_DIVERGENT_SHARE * self.draws, f"{self.divergences} of {self.draws} draws diverged"),
            (self.min_efmi > MIN_EFMI, f"E-FMI {self.min_efmi:.2f} is not over {MIN_EFMI}"),
        ]
        return [reason for passed, reason in checks if not passed]

    @property
    def failures(self) -> list[str]:
        return self.mixing_failures + self.geometry_failures


@dataclass(frozen=True)
class Suspect:
    """A suspect is a value that mixed badly."""

    parameter: str
    axis: Axis
    column: int
    rhat: float
    ess: float


def diagnose(
    chains: Chains, sampled: Mapping[str, Floats], derived: Mapping[str, Floats], axes: Mapping[str, Axis]
) -> tuple[Diagnostics, list[Suspect]]:
    """Diagnose chains x draws x columns. A constant column is stuck if it is sampled, and fine if it is derived."""
    gated = {name: np.arange(value.shape[2]) for name, value in sampled.items()}
    gated |= {name: np.flatnonzero(np.ptp(value, axis=(0, 1)) != 0) for name, value in derived.items()}
    measured = {name: convergence(value) for name, value in {**sampled, **derived}.items()}
    rhat, bulk, tail = (
        np.concatenate([getattr(measured[name], statistic)[columns] for name, columns in gated.items()])
        for statistic in ("rhat", "ess_bulk", "ess_tail")
    )
    energy = chains["energy__"][:, :, 0].astype(float)
    with np.errstate(divide="ignore", invalid="ignore"):
        # E-FMI is about one transition, and a slow walk's squared change grows with their number.
        efmi = (np.diff(energy) ** 2).mean(axis=1) / energy.var(axis=1) / chains.thin
    diagnostics = Diagnostics(
        draws=energy.size,
        max_rhat=float(rhat.max()),
        min_ess_bulk=float(bulk.min()),
        min_ess_tail=float(tail.min()),
        divergences=int(chains["divergent__"].sum()),
        min_efmi=float(efmi.min()),
        tree_depth_hits=int((chains["treedepth__"] >= MAX_TREE_DEPTH).sum()),
        mean_leapfrogs=float(chains["n_leapfrog__"].mean()) * chains.thin,
    )
    values = [(name, axes[name], int(column)) for name, columns in gated.items() for column in columns]
    ess, is_scalar = np.minimum(bulk, tail), np.array([axis == SCALAR for _, axis, _ in values])
    # NaN sorts last, and so counts as the worst.
    worst = np.argsort(np.maximum(MIN_ESS / ess, (rhat - 1) / (MAX_RHAT - 1)))[::-1]
    # A scalar usually mixes badly because of a few racers or seeds, so the worst of both kinds are kept.
    worst = worst[
        np.where(is_scalar[worst], is_scalar[worst].cumsum(), (~is_scalar[worst]).cumsum()) <= _SUSPECTS_OF_A_KIND
    ]
    return diagnostics, [Suspect(*values[int(n)], float(rhat[n]), float(ess[n])) for n in worst]
