"""Finds one set of clusters in draws whose labels mean nothing, by matching their members alone."""

import numpy as np

from seedrank.core.records import Row
from seedrank.model.arrays import Floats, Ints
from seedrank.studies.careers.gibbs import Mixture
from seedrank.studies.careers.histories import JOINING, LEAVING, TAKING_PART, Histories, Variant

_CANDIDATES = 100
_MAX_REFINEMENTS = 20


def partition(components: Ints) -> tuple[Ints, Floats]:
    """Return each racer's cluster and the share of draws that put them in it, from draws x racers."""
    cluster = _most_typical(components)
    for _ in range(_MAX_REFINEMENTS):
        votes = _votes(components, cluster)
        if (votes.argmax(axis=1) == cluster).all():
            break
        cluster = _renumbered(votes.argmax(axis=1))
    return cluster, _votes(components, cluster)[np.arange(len(cluster)), cluster]


def summarise(histories: Histories, variant: Variant, draws: Mixture) -> dict[str, list[Row]]:
    """Return the `clusters`, numbered from the fastest, with their `trajectories` and `members`."""
    cluster, certainty = partition(draws.component)
    groups = [cluster == number for number in range(cluster.max() + 1)]
    groups.sort(key=lambda group: -np.nanmean(histories.standard[group]))
    rows: dict[str, list[Row]] = {"clusters": [], "trajectories": [], "members": []}
    for number, group in enumerate(groups, 1):
        # In each draw, the cluster is the component that holds most of its members.
        match = np.arange(len(draws.component)), [np.bincount(own[group]).argmax() for own in draws.component]
        facts = {"cluster": number, "racer_count": int(group.sum()), "certainty": float(certainty[group].mean())}
        rows["clusters"].append(facts | _habits(histories.only(group), variant, draws.chances[match].mean(axis=0)))
        rows["trajectories"] += [{"cluster": number} | row for row in _path(histories.only(group), draws.levels[match])]
        rows["members"] += [
            {"racer": histories.racers[racer], "cluster": number, "p_member": float(certainty[racer])}
            for racer in np.flatnonzero(group)
        ]
    return rows


def _most_typical(components: Ints) -> Ints:
    """Return the draw that disagrees with the others on the fewest pairs of racers (Binder's loss)."""
    candidates = components[:: max(1, len(components) // _CANDIDATES)]
    together = np.array([[(_crossed(one, other) ** 2).sum() for other in candidates] for one in candidates])
    return _renumbered(candidates[(together.diagonal() - 2 * together.mean(axis=1)).argmin()])


def _votes(components: Ints, cluster: Ints) -> Floats:
    """Return votes as racers x clusters. In each draw, a component stands for the cluster of most of its racers."""
    votes, racers = np.zeros((len(cluster), cluster.max() + 1)), np.arange(len(cluster))
    for component in components:
        votes[racers, _crossed(component, cluster).argmax(axis=1)[component]] += 1
    return votes / len(components)


def _crossed(one: Ints, other: Ints) -> Ints:
    rows, columns = one.max() + 1, other.max() + 1
    return np.bincount(one * columns + other, minlength=rows * columns).reshape(rows, columns)


def _renumbered(labels: Ints) -> Ints:
    """Number clusters by their first members, so that ties are broken the same way whatever the labels were."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[inverse]


def _habits(members: Histories, variant: Variant, chances: Floats) -> Row:
    """Return a cluster's pace and its chances per period, which are None where the variant ignores them."""
    known = [
        float(chance) if heeded else None
        for chance, heeded in zip(chances, variant.heeds(len(members.disciplines)), strict=True)
    ]
    return {
        "pace": float(np.nanmean(members.centre + members.scale * members.standard)),
        "p_join": known[JOINING],
        "p_leave": known[LEAVING],
        "p_take_part": dict(zip(members.disciplines, known[TAKING_PART:], strict=True)),
    }


def _path(members: Histories, levels: Floats) -> list[Row]:
    low, middle, high = members.centre + members.scale * np.quantile(levels, [0.05, 0.5, 0.95], axis=0)
    present = members.seen.sum(axis=0)
    return [
        {
            "discipline": discipline,
            "period": period,
            "period_order": at + 1,
            "racer_count": int(present[at, column]),
            "pace": float(middle[at, column]),
            "pace_q05": float(low[at, column]),
            "pace_q95": float(high[at, column]),
        }
        for column, discipline in enumerate(members.disciplines)
        for at, period in enumerate(members.periods)
    ]
