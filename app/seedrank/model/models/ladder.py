"""The models `gamma`, `inverse-gamma` and `forfeits` are the rungs below `hierarchical`, and pool nothing.

They have no population to draw from, so a new seed or racer is like one of the fit's, picked at random.
"""

from dataclasses import dataclass

import numpy as np

from seedrank.core.records import Priors
from seedrank.model.arrays import Floats, Rng, quantiles
from seedrank.model.dataset import Dataset
from seedrank.model.draws import RACER, SCALAR, SEED, VERSION, Axis, Draws
from seedrank.model.interface import Inputs, Lineup, Model, Outcomes, dataset_keys
from seedrank.model.models import anchored
from seedrank.model.reparameterisation.approximation import least_squares
from seedrank.model.times import LogTimes

# A version's seeds are kept as so many quantiles. One with too few seeds to show a spread borrows the league's.
_SEED_SHARES = (np.arange(15) + 0.5) / 15
_FEWEST_SEEDS = 5


@dataclass(frozen=True)
class _Rung:
    inverse: bool
    forfeits: bool

    @property
    def habits(self) -> tuple[str, ...]:
        return anchored.FORFEIT_HABITS if self.forfeits else ()

    @property
    def parameters(self) -> dict[str, Axis]:
        return {"eta": SCALAR, "psi": SCALAR, "rel_skills": RACER, "rel_difficulties": SEED} | dict.fromkeys(
            self.habits, RACER
        )

    def model(self, name: str, summary: str) -> Model:
        raw_habits = dict.fromkeys(["z_beta", "z_kappa"] if self.forfeits else [], RACER)
        return Model(
            name=name,
            summary=summary,
            program="ladder",
            build=self.build,
            sampled={"z_psi": SCALAR, "z_skill": RACER, "z_seed": SEED, **raw_habits},
            parameters=self.parameters,
            skills=lambda draws, at, rng: draws["rel_skills"],
            difficulties=self.difficulties,
            outcomes=self.outcomes,
            complete=self.complete,
            prior=self.prior,
        )

    def build(self, dataset: Dataset, priors: Priors) -> Inputs:
        rough = least_squares(dataset)
        switches = {"inverse": int(self.inverse), "models_forfeits": int(self.forfeits)}
        guesses = {"anchor_guess": rough.level[anchored.anchors(dataset)[0]], "mean_level_guess": rough.level.mean()}
        return Inputs(anchored.entries_data(dataset, anchored.Scales.of(dataset, priors), rough) | switches | guesses)

    def times(self, draws: Draws, contrast: Floats | float) -> LogTimes:
        family = anchored.inverse_gamma_times if self.inverse else anchored.gamma_times
        return family(draws["eta"] + contrast, draws["psi"])

    def difficulties(self, draws: Draws) -> tuple[Floats, Floats]:
        anchor_median = self.times(draws, 0).median.astype(np.float32)
        return anchor_median + draws["rel_difficulties"], anchor_median + draws["version_mean"]

    def complete(self, draws: Draws, dataset: Dataset, rng: Rng) -> Draws:
        seeds = draws["rel_difficulties"]
        own = [seeds[:, dataset.seed_version == version] for version in range(len(dataset.versions))]
        spreads = [
            quantiles((each if each.shape[1] >= _FEWEST_SEEDS else seeds).T, list(_SEED_SHARES)).T for each in own
        ]
        draws = draws.adding(VERSION, version_mean=np.column_stack([each.mean(axis=1) for each in own]))
        draws = anchored.with_current_version(draws, dataset).adding(SCALAR, seed_quantiles=np.hstack(spreads))
        return anchored.with_lookalikes(draws, ("rel_skills", *self.habits), rng)

    def outcomes(self, draws: Draws, lineup: Lineup, rng: Rng) -> Outcomes:
        seeds, racers = draws.locate(SEED, lineup.seeds), draws.locate(RACER, lineup.racers)
        step = (lineup.seed_quantiles(draws.count, seeds.new_count, rng) * len(_SEED_SHARES)).astype(int)
        column = anchored.new_seed_versions(draws, lineup, seeds) * len(_SEED_SHARES) + step
        difficulty = seeds.pick(draws["rel_difficulties"], np.take_along_axis(draws["seed_quantiles"], column, axis=1))
        skill, *habits = anchored.own_or_lookalike(draws, ("rel_skills", *self.habits), racers, rng)
        p_forfeit = anchored.forfeit_chance(difficulty - skill, *habits) if habits else None
        return Outcomes(p_forfeit, self.times(draws, difficulty - skill), skill)

    def prior(self, dataset: Dataset, priors: Priors, count: int, rng: Rng) -> Draws:
        scales = anchored.Scales.of(dataset, priors)
        difficulties = rng.normal(0, scales.difficulty_sd, (count, len(dataset.seeds)))
        skills = rng.normal(0, scales.skill_sd, (count, len(dataset.racers)))
        values = anchored.shared_prior(dataset, scales, difficulties, skills, rng)
        return Draws({name: values[name] for name in self.parameters}, self.parameters, dataset_keys(dataset))


GAMMA = _Rung(inverse=False, forfeits=False).model("gamma", "Gamma times and fixed skills; forfeits are ignored")
INVERSE_GAMMA = _Rung(inverse=True, forfeits=False).model("inverse-gamma", "As gamma, with more skewed times")
FORFEITS = _Rung(inverse=True, forfeits=True).model("forfeits", "As inverse-gamma, with each racer's forfeit habits")
