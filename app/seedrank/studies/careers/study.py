"""Puts together the whole study of a set of careers."""

import numpy as np

from seedrank.core.progress import task
from seedrank.core.records import Row
from seedrank.studies.careers.chains import Effort, fit
from seedrank.studies.careers.clusters import summarise
from seedrank.studies.careers.histories import Histories, Variant
from seedrank.studies.careers.predictive import compare, what_ifs


def study(histories: Histories, variant: Variant, effort: Effort) -> Row:
    """Return the clusters and what-ifs under `variant`, and a comparison of all four variants."""
    with task("Clustering careers"):
        fitted = fit(histories, variant, effort)
    with task("Comparing variants on held-out racers"):
        variants = compare(histories, effort)
    return {
        "variant": variant.name,
        "preferred_variant": next(row["variant"] for row in variants if row["preferred"]),
        "racer_count": len(histories.racers),
        "periods": list(histories.periods),
        "disciplines": list(histories.disciplines),
        "convergence": fitted.diagnostics,
        "variants": variants,
        **summarise(histories, variant, fitted.draws),
        "what_if": what_ifs(histories, variant, fitted.draws, np.random.default_rng(effort.rng_seed)),
    }
