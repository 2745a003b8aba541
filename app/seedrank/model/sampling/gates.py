"""What a fit must pass to be published."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.sampling.convergence import Convergence, convergence
from seedrank.model.sampling.sampler import MAX_TREE_DEPTH, Chains

MAX_RHAT = 1.02
MIN_ESS = 400
MAX_DIVERGENT_SHARE = 0.0025
MIN_EFMI = 0.2


@dataclass(frozen=True)
class Diagnostics:
    """Stored with the fit, limits included, so that the views show what it was held to."""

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
        """What more draws can cure."""
        checks = [
            (self.max_rhat < MAX_RHAT, f"R-hat {self.max_rhat:.3f} is not under {MAX_RHAT}"),
            (self.min_ess_bulk >= MIN_ESS, f"bulk ESS {self.min_ess_bulk:.0f} is under {MIN_ESS}"),
            (self.min_ess_tail >= MIN_ESS, f"tail ESS {self.min_ess_tail:.0f} is under {MIN_ESS}"),
        ]
        return [reason for passed, reason in checks if not passed]

    @property
    def geometry_failures(self) -> list[str]:
        """What needs smaller steps."""
        checks = [
            (self.divergences < MAX_DIVERGENT_SHARE * self.draws, f"{self.divergences} of {self.draws} draws diverged"),
            (self.min_efmi > MIN_EFMI, f"E-FMI {self.min_efmi:.2f} is not over {MIN_EFMI}"),
        ]
        return [reason for passed, reason in checks if not passed]

    @property
    def failures(self) -> list[str]:
        return self.mixing_failures + self.geometry_failures


def diagnose(chains: Chains, sampled: Mapping[str, Floats], derived: Mapping[str, Floats]) -> Diagnostics:
    """Values are chains x draws x columns. A constant column is stuck if sampled, and by design if derived."""
    measured = [convergence(value) for value in sampled.values()]
    measured += [_without_constants(value) for value in derived.values()]
    energy = chains["energy__"][:, :, 0].astype(float)
    with np.errstate(divide="ignore", invalid="ignore"):
        efmi = (np.diff(energy) ** 2).mean(axis=1) / energy.var(axis=1)
    return Diagnostics(
        draws=energy.size,
        max_rhat=float(np.concatenate([each.rhat for each in measured]).max()),
        min_ess_bulk=float(np.concatenate([each.ess_bulk for each in measured]).min()),
        min_ess_tail=float(np.concatenate([each.ess_tail for each in measured]).min()),
        divergences=int(chains["divergent__"].sum()),
        min_efmi=float(efmi.min()),
        tree_depth_hits=int((chains["treedepth__"] >= MAX_TREE_DEPTH).sum()),
        mean_leapfrogs=float(chains["n_leapfrog__"].mean()),
    )


def _without_constants(value: Floats) -> Convergence:
    return convergence(value[:, :, np.ptp(value, axis=(0, 1)) != 0])
