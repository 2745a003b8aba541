"""Defines the covariates of quitting. A line here adds one to the fit, to its prior and to every forecast."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seedrank.model.arrays import Floats
from seedrank.model.models.form.careers import experience


@dataclass(frozen=True)
class Starts:
    """This is what is known of each start before the race."""

    experience: Floats
    cohort: Floats
    # The log of the number of entrants.
    field: Floats


@dataclass(frozen=True)
class Covariate:
    """Its coefficient's prior is normal around zero. The values are centred over the fit's entries."""

    prior_sd: float
    of: Callable[[Starts], Floats]


COVARIATES = {
    "forfeit_by_field": Covariate(0.3, lambda starts: starts.field),
    "forfeit_by_experience": Covariate(0.3, lambda starts: starts.experience),
    "forfeit_by_cohort": Covariate(0.3, lambda starts: starts.cohort),
    # Novelty is 1 at a debut, and soon nothing.
    "forfeit_when_new": Covariate(0.7, lambda starts: np.exp(3 * (experience(0) - starts.experience))),
}
