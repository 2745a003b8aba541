"""Works out who finishes and in what time, given the time that each must beat to have no cause to concede."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seedrank.model.arrays import Floats, Rng
from seedrank.model.interface import Outcomes

_BISECTIONS = 10


@dataclass(frozen=True)
class Finishes:
    """`to_beat` is a log time per draw and start, or a stack of them to average over. Answers run over starts."""

    outcomes: Outcomes
    to_beat: Floats | float = np.inf

    @cached_property
    def p_concede(self) -> Floats:
        """Return each draw's chance of being beaten and conceding, given that the racer does not quit."""
        return np.asarray(self.outcomes.p_concede * (1 - self._p_ahead.mean(axis=0)))

    @cached_property
    def p_finish(self) -> Floats:
        """Return each draw's chance of finishing."""
        return self.outcomes.p_stay * (1 - self.p_concede)

    @cached_property
    def p_forfeit(self) -> Floats | None:
        return None if self.outcomes.p_quit is None else 1 - self.p_finish.mean(axis=0, dtype=float)

    def share_by(self, log_seconds: Floats) -> Floats:
        """Return the CDF of each racer's time, given that they finish."""
        done = self.outcomes.times.cdf(log_seconds)
        done -= self.outcomes.p_concede * np.maximum(done - self._p_ahead, 0).mean(axis=0)
        return np.asarray((self.outcomes.p_stay * done).mean(axis=0) / np.maximum(self.p_finish.mean(axis=0), 1e-30))

    def sample(self, rng: Rng) -> Floats:
        """Draw each racer's log time, given that they finish."""
        times, ahead = self.outcomes.times, self._p_ahead[0]
        share = rng.random(times.location.shape) * (1 - self.outcomes.p_concede * (1 - ahead))
        return times.quantile(share + np.maximum(share - ahead, 0) * (1 / (1 - self.outcomes.p_concede + 1e-9) - 1))

    def line_seconds(self, p_finish: Floats) -> Floats:
        """Return the even over/under, with a forfeit as over. It is NaN where a forfeit is the likelier outcome."""
        return np.where(p_finish > 0.5, self.seconds_at(0.5 / np.maximum(p_finish, 0.50001)), np.nan)

    def seconds_at(self, share: Floats | float) -> Floats:
        """Return a quantile of each racer's time, given that they finish."""
        times = self.outcomes.times
        # A young league can have a draw with a wild scale, which would make the bracket too wide to bisect.
        reach = 6 * np.median(times.scale, axis=0).astype(float)
        low, high = times.location.min(axis=0) - reach, times.location.max(axis=0) + reach
        at_low, at_high = self.share_by(low), self.share_by(high)
        while (short := ((at_low > share) | (at_high < share)) & (high - low < 20)).any():
            low, high = np.where(short, [(3 * low - high) / 2, (3 * high - low) / 2], [low, high])
            at_low, at_high = self.share_by(low), self.share_by(high)
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            at_middle = self.share_by(middle)
            early = at_middle < share
            low, at_low = np.where(early, middle, low), np.where(early, at_middle, at_low)
            high, at_high = np.where(early, high, middle), np.where(early, at_high, at_middle)
        return np.asarray(
            np.exp(low + (high - low) * np.clip((share - at_low) / np.maximum(at_high - at_low, 1e-12), 0, 1))
        )

    @cached_property
    def _p_ahead(self) -> Floats:
        return np.array([self.outcomes.times.cdf(each) for each in np.array(self.to_beat, ndmin=3)])
