"""The whole analysis of a set of careers."""

import numpy as np

from seedrank.core.progress import task
from seedrank.core.records import Row
from seedrank.studies.careers.chains import Effort, fit
from seedrank.studies.careers.clusters import summarise
from seedrank.studies.careers.comparison import compare
from seedrank.studies.careers.histories import Histories, Variant
from seedrank.studies.careers.predictive import what_ifs


def study(histories: Histories, variant: Variant, effort: Effort) -> Row:
    """Clusters and what-ifs come from `variant`; the comparison is of all four."""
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
