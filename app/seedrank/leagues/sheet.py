"""Defines a league's `sheet`: where its results are published, and what `import` would be told about them."""

import hashlib
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from seedrank.core.clock import BlankTimes, DateOrder, ShortTimes


def _web_address(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#]\S*", url := url.strip()):
        raise ValueError("give the link of the published sheet, starting with https://")
    return url


class Sheet(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    url: Annotated[str, AfterValidator(_web_address)]
    columns: dict[str, str] = {}
    tab: str | None = None
    short_times: ShortTimes | None = None
    date_order: DateOrder | None = None
    blank_times: BlankTimes | None = None
    race: str | None = None
    new: tuple[str, ...] = ()
    force: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """Return the key stored with the sheet's races, so that pointing a league at another sheet keeps them."""
        return hashlib.sha256(f"{self.url} {self.tab or ''}".encode()).hexdigest()[:32]

    @model_validator(mode="before")
    @classmethod
    def _from_its_address(cls, value: Any) -> Any:
        return {"url": value} if isinstance(value, str) else value
