"""Describes log finish times by a location and a scale per draw and racer, and a shape of noise per draw."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from scipy.special import gammaln

from seedrank.model.arrays import Floats, Ints, Rng

# Special-function CDFs would take most of a forecast's time, so each draw's density is integrated once into a table.
# Its knots are even in asinh(z): fine in the middle, and out to 548 scales for heavy tails.
_REACH, _PER_UNIT = 7, 32
_KNOTS = np.linspace(-_REACH, _REACH, 2 * _REACH * _PER_UNIT + 1)
ALL = slice(None)


class Noise(ABC):
    """Noise is standardised to about one unit wide at its centre. Subclasses are dataclasses of shapes, draws x 1."""

    @abstractmethod
    def logpdf(self, z: Floats) -> Floats:
        """Return the log density at `z`, which is draws x anything or 1 x anything."""

    @abstractmethod
    def sample(self, rng: Rng, size: tuple[int, int]) -> Floats: ...

    def take(self, rows: Ints) -> Self:
        noise: Any = self
        return cast(
            Self, replace(noise, **{name: shape[rows] for name, shape in self._shapes.items() if len(shape) > 1})
        )

    def cdf(self, z: Floats, rows: slice = ALL) -> Floats:
        """Return the CDF at `z`, which is draws x anything for the draws in `rows`."""
        flat, first_knot = self._table
        position = (np.clip(np.arcsinh(z), -_REACH, _REACH - 1e-4) + _REACH) * _PER_UNIT
        cell = position.astype(np.intp)
        position -= cell
        cell += first_knot[rows]
        below = flat[cell]
        return np.asarray(below + position * (flat[1:][cell] - below))

    def quantile(self, share: Floats | float) -> Floats:
        """Return the quantiles at shares strictly between 0 and 1 that broadcast to draws x anything."""
        rising, first_knot = self._rising, self._table[1]
        target = np.clip(share, 1e-9, 1 - 1e-9) + rising[first_knot]
        cell = np.searchsorted(rising, target) - 1
        within = (target - rising[cell]) / (rising[cell + 1] - rising[cell])
        return np.asarray(np.sinh(_KNOTS[cell - first_knot] + within / _PER_UNIT))

    @cached_property
    def median(self) -> Floats:
        return self.quantile(0.5)

    @property
    def _shapes(self) -> dict[str, Floats]:
        noise: Any = self
        return {field.name: value for field in fields(noise) if np.ndim(value := getattr(self, field.name))}

    @cached_property
    def _table(self) -> tuple[Floats, Ints]:
        """Return the CDF of each distinct shape, end to end, and draws x 1 of where each draw's begins."""
        shapes = np.hstack(np.broadcast_arrays(*self._shapes.values()))
        _, distinct, number = np.unique(shapes, axis=0, return_index=True, return_inverse=True)
        density = np.exp(self.take(distinct).logpdf(np.sinh(_KNOTS)[None, :]).astype(float)) * np.cosh(_KNOTS)
        table = np.zeros_like(density)
        np.cumsum(density[:, 1:] + density[:, :-1], axis=1, out=table[:, 1:])
        return (table / table[:, -1:]).ravel(), number.reshape(-1, 1) * len(_KNOTS)

    @cached_property
    def _rising(self) -> Floats:
        """Raising each CDF above the last lets one search serve them all."""
        table = self._table[0].reshape(-1, len(_KNOTS))
        return (table + 2 * np.arange(len(table))[:, None]).ravel()


@dataclass(frozen=True)
class LogGamma(Noise):
    """This is `sign * sqrt(shape) * log(G / shape)` for a gamma G. Sign 1 gives gamma times, and -1 inverse gamma."""

    shape: Floats
    sign: int

    def logpdf(self, z: Floats) -> Floats:
        # By then it is normal, and beyond it the terms below would cancel to noise.
        shape = np.minimum(self.shape.astype(float), 1e8)
        w = np.minimum(self.sign * z / np.sqrt(shape), 50)
        return np.asarray((shape - 0.5) * np.log(shape) - gammaln(shape) + shape * (w - np.exp(w)))

    def sample(self, rng: Rng, size: tuple[int, int]) -> Floats:
        return np.asarray(self.sign * np.sqrt(self.shape) * np.log(rng.standard_gamma(self.shape, size) / self.shape))


@dataclass(frozen=True)
class LogTimes:
    """A finish's log time is `location + scale * noise`. `location` is draws x starters, and `scale` fits that."""

    location: Floats
    scale: Floats
    noise: Noise

    def logpdf(self, log_seconds: Floats) -> Floats:
        """Return the log density of log time, at values that broadcast to draws x starters."""
        return np.asarray(self.noise.logpdf((log_seconds - self.location) / self.scale) - np.log(self.scale))

    def cdf(self, log_seconds: Floats) -> Floats:
        return self.noise.cdf((log_seconds - self.location) / self.scale)

    def cdf_on_grid(self, grid: Floats, rows: slice = ALL) -> Floats:
        """Return the CDF as draws x starters x nodes, on a grid of draws x nodes, for the draws in `rows`."""
        location, scale = (part[rows, :, None].astype(np.float32) for part in (self.location, self.scale))
        z = (grid[rows, None, :].astype(np.float32) - location) / scale
        return self.noise.cdf(z.reshape(len(z), -1), rows).reshape(z.shape)

    def grid(self, shares: Floats) -> Floats:
        """Return draws x nodes, which follow the field's pooled quantiles and move with each draw's seed."""
        centre = self.location.mean(axis=1, keepdims=True)
        return np.asarray(centre + np.quantile(self.sample(np.random.default_rng(0)) - centre, shares))

    def quantile(self, share: Floats) -> Floats:
        return self.location + self.scale * self.noise.quantile(share)

    def sample(self, rng: Rng) -> Floats:
        draws, starters = self.location.shape
        return self.location + self.scale * self.noise.sample(rng, (draws, starters))

    @property
    def median(self) -> Floats:
        return self.location + self.scale * self.noise.median
