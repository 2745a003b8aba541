"""Defines the keys that name rows of a seed's page, which a league's rule and its modes share."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

Choices = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class SeedRule(Strict):
    """A seed meets the rule if each row has one of its choices. An empty list of choices admits everything."""

    skill: Choices = ()
    progression: Choices = ()
    settings_preset: Choices = ()
    settings: dict[str, Choices] = {}

    @property
    def has_seed_rule(self) -> bool:
        return bool(self.skill or self.progression or self.settings_preset or self.settings)
