"""Defines a league's `sheet`: where its results are published, and what `import` would be told about them."""

import hashlib
import os
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from seedrank.core.clock import BlankTimes, DateOrder, ShortTimes
from seedrank.core.errors import SetupError

_LINK = re.compile(r"https?://[^\s/?#]\S*")
# The prefix keeps a file from naming some other secret, and keeps the value from the website's process.
_VARIABLE = re.compile(r"\$(SEEDRANK_SHEET_[A-Z0-9_]+)")


def _link_or_variable(url: str) -> str:
    if not (_LINK.fullmatch(url := url.strip()) or _VARIABLE.fullmatch(url)):
        raise ValueError(
            "give the link of the published sheet, starting with https://, "
            "or a variable that holds it, such as $SEEDRANK_SHEET_URL. Its name must start with SEEDRANK_SHEET_"
        )
    return url


class Sheet(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    url: Annotated[str, AfterValidator(_link_or_variable)]
    columns: dict[str, str] = {}
    tab: str | None = None
    short_times: ShortTimes | None = None
    date_order: DateOrder | None = None
    blank_times: BlankTimes | None = None
    race: str | None = None
    new: tuple[str, ...] = ()
    force: tuple[str, ...] = ()

    @property
    def address(self) -> str:
        """Return the sheet's link. One from a variable is looked up at each use, so that it is never stored."""
        if not (variable := _VARIABLE.fullmatch(self.url)):
            return self.url
        if not _LINK.fullmatch(link := os.environ.get(variable[1], "").strip()):
            raise SetupError(f"Set {variable[1]} to the link of the published sheet, starting with https://.")
        return link

    @property
    def key(self) -> str:
        """Return the key stored with the sheet's races, so that pointing a league at another sheet keeps them."""
        return hashlib.sha256(f"{self.address} {self.tab or ''}".encode()).hexdigest()[:32]

    @model_validator(mode="before")
    @classmethod
    def _from_its_address(cls, value: Any) -> Any:
        return {"url": value} if isinstance(value, str) else value
