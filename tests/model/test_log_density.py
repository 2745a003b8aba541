import numpy as np
import pytest
from scipy.stats import invgamma

from seedrank.model.dataset import Dataset
from seedrank.model.draws import SCALAR, Draws
from seedrank.model.interface import Lineup, dataset_keys
from seedrank.model.models import MODELS
from seedrank.model.models.anchored import inverse_gamma_times
from seedrank.model.sampling.sampler import log_density
from seedrank.runtime.programs import executable
from seedrank.settings import load_settings
from tests.factories import counted_race, simulated_races
from tests.model.plain_priors import LOG_PRIORS, PRIORS

PANEL = Dataset.of(
    [
        *simulated_races(races=14, racers=7, field=4),
        counted_race(200, {"r1": None, "quitter": None}, "2"),
        counted_race(201, {"r2": 4100, None: 5000}, "3", seed="shared", settings={"Doors": "Beam"}),
        counted_race(202, {"r3": 3900, "r4": None}, "3", seed="shared", settings={"Doors": "Beam"}),
    ]
)


def plain_log_density(model, draws):
    rng = np.random.default_rng(0)
    outcomes = model.outcomes(model.complete(draws, PANEL, rng), Lineup.of_entries(PANEL), rng)
    total = outcomes.times.logpdf(np.log(PANEL.seconds))[0, PANEL.finished].sum()
    if outcomes.p_forfeit is not None:
        total += np.log(np.where(PANEL.finished, 1 - outcomes.p_forfeit, outcomes.p_forfeit)).sum()
    return total + np.sum(LOG_PRIORS[model.name]({name: value[0] for name, value in draws.values.items()}, PANEL))


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_the_program_has_the_density_of_outcomes_and_plain_priors(model):
    inputs, rng = model.build(PANEL, PRIORS), np.random.default_rng(3)
    keys, constants = dataset_keys(PANEL) | dict(inputs.constants.keys), inputs.constants
    in_stan, in_python = [], []
    for _ in range(4):
        point = {n: rng.normal(size=None if axis == SCALAR else len(keys[axis])) for n, axis in model.sampled.items()}
        density, variables = log_density(executable(model.program, load_settings()), inputs.data, point)
        values = {name: variables.get(name, np.empty((1, 0))) for name in model.parameters}
        draws = Draws({**values, **constants.values}, {**model.parameters, **constants.axes}, keys)
        in_stan.append(density)
        in_python.append(plain_log_density(model, draws))
    assert np.ptp(in_stan) > 1
    assert np.diff(in_stan) == pytest.approx(np.diff(in_python), abs=1e-6)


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
