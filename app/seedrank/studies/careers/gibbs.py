"""The Gibbs sampler of an overfitted mixture of local-level trajectories. Every conditional is conjugate."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from seedrank.model.arrays import Floats, Ints, Rng
from seedrank.studies.careers.histories import Histories, Variant, trials

# The unit is the variance of pace. A first level and its prior mean each have twice that.
FIRST_LEVEL_VARIANCE = 4.0


@dataclass(frozen=True)
class Mixture:
    """One draw of the mixture, or many along a leading axis. Levels and covariances are on the standard scale."""

    component: Ints  # racers
    log_weights: Floats  # components
    levels: Floats  # components x periods x disciplines
    chances: Floats  # components x (joining, leaving, taking part in each discipline)
    noise: Floats  # disciplines x disciplines: a racer about their component's level
    drift: Floats  # disciplines x disciplines: a level from one period to the next


class Sampler:
    def __init__(self, histories: Histories, variant: Variant, components: int, rng: Rng) -> None:
        self.components, self.rng = components, rng
        self.racers, self.periods, self.disciplines = map(int, histories.standard.shape)
        seen = histories.seen
        # There is one observation per racer and period with any pace.
        self.racer, self.period = np.nonzero(seen.any(axis=2))
        self.pace = np.nan_to_num(histories.standard[self.racer, self.period])
        patterns, self.pattern = np.unique(seen[self.racer, self.period], axis=0, return_inverse=True)
        self.both_seen = patterns[:, :, None] & patterns[:, None, :]
        self.trials = np.concatenate(trials(seen), axis=1) * np.tile(variant.heeds(self.disciplines), 2)
        steps = np.diff(np.eye(self.periods), axis=0)
        self.walk = steps.T @ steps
        self.evidence = np.zeros((self.racers, self.periods, self.disciplines * (1 + self.disciplines)))

    def start(self) -> Mixture:
        """Scatter the racers over every component, so that each chain finds its own way to fewer."""
        unit = np.eye(self.disciplines)
        self._weigh(unit)
        return self._given(self.rng.integers(self.components, size=self.racers), unit, 0.1 * unit)

    def advance(self, state: Mixture, sweeps: int) -> Mixture:
        for _ in range(sweeps):
            state = self._sweep(state)
        return state

    def _sweep(self, state: Mixture) -> Mixture:
        noise = self._noise(state)
        self._weigh(noise)
        component = choose(self._log_odds(state), self.rng.random(self.racers))
        return self._given(component, noise, self._drift(state.levels[np.unique(component)]))

    def _precisions(self, noise: Floats) -> Floats:
        """Return each observation's inverse covariance of its seen disciplines, with zeros for the others."""
        padded = np.where(self.both_seen, noise, np.eye(self.disciplines))
        return np.asarray((np.linalg.inv(padded) * self.both_seen)[self.pattern])

    def _weigh(self, noise: Floats) -> None:
        """Store each pace times its precision, and that precision, which are all that a racer says about a level."""
        precision = self._precisions(noise)
        self.evidence[self.racer, self.period] = np.hstack(
            [np.einsum("npq,nq->np", precision, self.pace), precision.reshape(len(precision), -1)]
        )

    def _log_odds(self, state: Mixture) -> Floats:
        """Return the log odds of membership as components x racers, up to a constant per racer."""
        levels = state.levels
        squares = (levels[..., :, None] * levels[..., None, :]).reshape(self.components, self.periods, -1)
        terms = np.concatenate([levels, -squares / 2], axis=2).reshape(self.components, -1)
        fit = terms @ self.evidence.reshape(self.racers, -1).T
        return np.asarray(fit + log_chances(state.chances) @ self.trials.T + state.log_weights[:, None])

    def _given(self, component: Ints, noise: Floats, drift: Floats) -> Mixture:
        members = np.zeros((self.components, self.racers))
        members[component, np.arange(self.racers)] = 1
        successes, failures = np.split(members @ self.trials, 2, axis=1)
        chances = np.clip(self.rng.beta(1 + successes, 1 + failures), 1e-12, 1 - 1e-12)
        evidence = (members @ self.evidence.reshape(self.racers, -1)).reshape(self.components, self.periods, -1)
        log_weights = self._log_weights(members.sum(axis=1))
        return Mixture(component, log_weights, self._levels(evidence, drift), chances, noise, drift)

    def _log_weights(self, sizes: Floats) -> Floats:
        """Draw the weights from a Dirichlet in logs, since an empty component's weight can underflow."""
        shape = sizes + 1 / self.components
        logs = np.log(self.rng.standard_gamma(shape + 1)) - self.rng.standard_exponential(len(shape)) / shape
        return np.asarray(logs - np.logaddexp.reduce(logs))

    def _levels(self, evidence: Floats, drift: Floats) -> Floats:
        """Draw all trajectories at once. Their precision is banded, so one factorisation does a smoother's work."""
        width, size = self.disciplines, self.periods * self.disciplines
        prior = (self.walk[:, None, :, None] * np.linalg.inv(drift)[None, :, None, :]).reshape(size, size)
        prior[:width, :width] += np.eye(width) / FIRST_LEVEL_VARIANCE
        observed = evidence[:, :, width:].reshape(self.components, self.periods, width, width)
        bands = np.zeros((2 * width, self.components, size))
        for offset in range(2 * width):
            bands[offset, :, : size - offset] = prior.diagonal(-offset)
        for offset in range(width):
            within = bands[offset].reshape(self.components, self.periods, width)
            within[:, :, : width - offset] += observed.diagonal(-offset, axis1=2, axis2=3)
        factor = lapack.dpbtrf(bands.reshape(2 * width, -1), lower=1)[0]
        half = lapack.dtbtrs(factor, evidence[:, :, :width].reshape(-1, 1), uplo="L")[0]
        draw = lapack.dtbtrs(factor, half + self.rng.standard_normal(half.shape), uplo="L", trans="T")[0]
        return np.asarray(draw.reshape(self.components, self.periods, width))

    def _noise(self, state: Mixture) -> Floats:
        errors = self.pace - state.levels[state.component[self.racer], self.period]
        if not self.both_seen.all():
            # Errors in skipped disciplines are drawn given the seen ones, which this leaves as they are.
            free = self.rng.standard_normal(errors.shape) @ np.linalg.cholesky(state.noise).T
            errors = free + np.einsum("npq,nq->np", self._precisions(state.noise), errors - free) @ state.noise
        return self._covariance(errors)

    def _drift(self, filled: Floats) -> Floats:
        """Draw the drift with empty components integrated out, since their walks would only hold it where it was."""
        return self._covariance(np.diff(filled, axis=1).reshape(-1, self.disciplines))

    def _covariance(self, errors: Floats) -> Floats:
        """Draw from the inverse Wishart posterior under the prior IW(P + 1, I), by Bartlett's decomposition."""
        width = self.disciplines
        root = np.tril(self.rng.standard_normal((width, width)), -1)
        root += np.diag(np.sqrt(self.rng.chisquare(len(errors) + width + 1 - np.arange(width))))
        half = np.linalg.solve(root, np.linalg.cholesky(np.eye(width) + errors.T @ errors).T)
        return np.asarray(half.T @ half)


def log_chances(chances: Floats) -> Floats:
    """Return the log chances of success and then of failure, which multiply a racer's trials."""
    return np.concatenate([np.log(chances), np.log1p(-chances)], axis=-1)


def choose(log_odds: Floats, uniform: Floats) -> Ints:
    """Draw one index along the first axis for each uniform value."""
    running = np.cumsum(np.exp(np.maximum(log_odds - log_odds.max(axis=0), -50)), axis=0)
    return np.asarray((running < uniform * running[-1]).sum(axis=0))
