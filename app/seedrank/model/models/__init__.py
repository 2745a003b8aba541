"""Lists every model by name."""

from seedrank.core.errors import InputError
from seedrank.model.interface import Model
from seedrank.model.models.form import FORM
from seedrank.model.models.hierarchical import HIERARCHICAL
from seedrank.model.models.ladder import FORFEITS, GAMMA, INVERSE_GAMMA

MODELS = {model.name: model for model in [GAMMA, INVERSE_GAMMA, FORFEITS, HIERARCHICAL, FORM]}


def model_named(name: str) -> Model:
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. Choose one of: {', '.join(MODELS)}.")
    return MODELS[name]
