from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import invgamma

from seedrank.core.processes.programs import executable
from seedrank.core.records import Entry
from seedrank.core.settings import load_settings
from seedrank.model.dataset import Dataset
from seedrank.model.draws import Draws
from seedrank.model.interface import Lineup
from seedrank.model.models import MODELS
from seedrank.model.models.anchored import inverse_gamma_times
from seedrank.model.models.form import FORM
from seedrank.model.sampling.layout import Layout
from seedrank.model.sampling.sampler import Run, Sampler
from seedrank.model.summaries.entries import log_likelihoods
from tests.factories import counted_race, simulated_races
from tests.model.plain_priors import LOG_PRIORS, PRIORS

RACES = [
    *simulated_races(races=14, racers=7, field=4),
    counted_race(200, {"r1": None, "quitter": None}, "2"),
    counted_race(201, {"r2": 4100, None: 5000}, "3", seed="shared", settings={"Doors": "Beam"}),
    counted_race(400, {"r2": 4000, "r3": 4200, "r4": 3500}, "3"),
    counted_race(202, {"r3": 3900, "r4": None}, "3", seed="shared", settings={"Doors": "Beam"}),
    replace(
        counted_race(401, {}, "3"),
        entries=(
            Entry("r1", "done", 4000),
            Entry("r2", "dnf", forfeit_seconds=3500),
            Entry("r3", "dnf", forfeit_seconds=4400),
            Entry("r4", "dq"),
        ),
    ),
]
DATASET = Dataset.of(RACES)
WITH_MODES = Dataset.of(
    [
        replace(race, mode=["open", "keys", ""][n % 3], role="informs" if n % 3 == 1 else "counts")
        for n, race in enumerate(RACES)
    ]
)

# What the raw values of `form` are mapped to.
FORM_EFFECTS = (
    *(
        "z_shift",
        "racer_drift",
        "walk_step",
        "learning_rate",
        "talent",
        "mode_offset",
        "racer_noise",
        "racer_forfeit",
        "racer_concede",
    ),
    *(
        "era_difficulty",
        "setting_effect",
        "log_spread",
        "mode_difficulty",
        "mode_luck",
        "mode_noise",
        "mode_forfeit",
        "seed_difficulty",
    ),
)


def plain_log_likelihood(outcomes, dataset):
    """Entry by entry, as docs/reference/form.md has it."""
    results, total = [(race, entry) for race in dataset.races for entry in race.entries], 0
    p_quit, p_concede = 1 - outcomes.p_stay[0], np.broadcast_to(outcomes.p_concede, outcomes.skill.shape)[0]
    for n, ((race, entry), q, c) in enumerate(zip(results, p_quit, p_concede, strict=True)):
        winner, at = min(each.seconds or np.inf for each in race.entries), c and entry.forfeit_seconds
        still_out = 1 - outcomes.times.cdf(np.log([[at or winner]]))[0, n]
        if entry.seconds:
            total += outcomes.times.logpdf(np.log(entry.seconds))[0, n] + np.log(
                (1 - q) * (1 - c * (entry.seconds > winner))
            )
        elif at:
            total += np.log(still_out * (q if at < winner else (1 - q) * c))
        elif outcomes.p_quit is not None:
            total += np.log(q + (entry.status == "dnf") * (1 - q) * c * still_out)
    return total


def plain_log_density(model, draws, dataset):
    rng = np.random.default_rng(0)
    outcomes = model.outcomes(model.complete(draws, dataset, rng), Lineup.of_entries(dataset), rng)
    total = plain_log_likelihood(outcomes, dataset)
    assert np.sum(log_likelihoods(outcomes, dataset, slice(None))) == pytest.approx(total)
    return total + np.sum(LOG_PRIORS[model.name]({name: value[0] for name, value in draws.values.items()}, dataset))


class Program:
    """A model's program on a dataset. A point gives each sampled parameter's columns."""

    def __init__(self, model, dataset):
        self.model, self.inputs = model, model.build(dataset, PRIORS)
        self.layout = Layout(model, dataset, self.inputs)
        self.sampler = Sampler(executable(model.program, load_settings()), self.inputs.data)

    def random_point(self, rng):
        point = {name: rng.normal(size=size) for name, size in self.layout.sizes.items()}
        for name, start in self.inputs.start.items():
            point[name] = (
                start * np.exp(0.4 * point[name]) if name in self.model.positive else start + 0.1 * point[name]
            )
        return point

    def declared(self, points):
        return self.layout.declared({name: np.array([point[name] for point in points]) for name in self.model.sampled})

    def log_densities(self, points, jacobian):
        return self.sampler.gradients(self.declared(points), jacobian=jacobian)[:, 0]

    def variables(self, points):
        """What the program writes at each point, which so small a step does not leave."""
        declared = self.declared(points)
        inits = [{name: value[n] for name, value in declared.items()} for n in range(len(points))]
        written = self.sampler.sample(Run(0, 1, None, inits, step_size=1e-30, steps=1), 1, digits=17).variables
        values = written | self.layout.named(written)
        return [{name: value[n, 0] for name, value in values.items()} for n in range(len(points))]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "dataset"), [*((model, DATASET) for model in MODELS.values()), (FORM, WITH_MODES)], ids=[*MODELS, "modes"]
)
def test_the_program_has_the_density_of_outcomes_and_plain_priors(model, dataset):
    program, rng = Program(model, dataset), np.random.default_rng(3)
    points, constants = [program.random_point(rng) for _ in range(4)], program.inputs.constants
    in_stan, in_python = program.log_densities(points, jacobian=False), []
    for variables in program.variables(points):
        values = {name: variables[name][None] for name in model.parameters}
        draws = Draws({**values, **constants.values}, {**model.parameters, **constants.axes}, program.layout.keys)
        in_python.append(plain_log_density(model, draws, dataset))
    assert np.ptp(in_stan) > 1
    assert np.diff(in_stan) == pytest.approx(np.diff(in_python), abs=1e-6)


@pytest.mark.slow
def test_the_jacobian_of_form_is_the_numerical_log_determinant_of_its_coordinates():
    program, rng, nudge = Program(FORM, WITH_MODES), np.random.default_rng(4), 1e-6
    data, points = program.inputs.data, [program.random_point(rng) for _ in range(3)]
    raw = [(name, n) for name in FORM.sampled if name.startswith("z_") for n in range(points[0][name].size)]
    expected = []
    for point in points:
        nudged = [point | {name: point[name] + nudge * (np.arange(point[name].size) == n)} for name, n in raw]
        at, *near = program.variables([point, *nudged])
        slopes = [np.concatenate([(each[name] - at[name]) / nudge for name in FORM_EFFECTS]) for each in near]
        # The shifts are no part of the model: given the rest they are normal, with a constant variance.
        shared = np.concatenate([at["learning"], at["talent_by_cohort"], at["z_shift"]])
        given = {"step": at["walk_step"], "learning": at["learning_rate"] - at["learning"], "talent": at["talent"]}
        given["offset"] = at["mode_offset"]
        gap = data["shift_by_shared"] @ shared - data["shift_centre"]
        gap -= sum(data[f"shift_by_{name}"] @ value for name, value in given.items())
        expected.append(
            np.linalg.slogdet(slopes)[1] + sum(np.log(point[name]).sum() for name in FORM.positive) - gap @ gap / 2
        )
    added = program.log_densities(points, jacobian=True) - program.log_densities(points, jacobian=False)
    assert np.ptp(added) > 1
    assert np.diff(added) == pytest.approx(np.diff(expected), abs=1e-3)


def test_inverse_gamma_times_have_the_stated_mean_and_dispersion():
    times = inverse_gamma_times(np.log([[4000.0]]), np.array([[0.03]]))
    plain = invgamma(1 / 0.03 + 2, scale=4000 * (1 / 0.03 + 1))
    seconds = np.array([[2500.0, 4000.0, 7000.0]])
    assert (plain.mean(), plain.var() / plain.mean() ** 2) == pytest.approx((4000, 0.03))
    assert times.logpdf(np.log(seconds)) == pytest.approx(plain.logpdf(seconds) + np.log(seconds))
    assert times.cdf(np.log(seconds)) == pytest.approx(plain.cdf(seconds), abs=2e-4)
    assert np.exp(times.median) == pytest.approx(plain.median(), rel=1e-4)


def test_the_dispersion_of_a_chain_gone_astray_still_gives_a_distribution():
    """Such a try must reach its gates and fail them, so that the next one can start."""
    times = inverse_gamma_times(np.log(np.full((3, 1), 4000.0)), np.array([[0.03], [1e-18], [1e-29]]))
    assert np.exp(times.median[1:]) == pytest.approx(4000)
