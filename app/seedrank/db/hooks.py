"""Lets higher packages take part in a transaction of a lower one, without being imported by it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection

from seedrank.core.records import Rulings


@dataclass(frozen=True)
class Hooks:
    """Hooks are the steps that `service.wiring` supplies, and every connection of the database carries them."""

    after_migration: Callable[[Connection], None]
    # This one is given the name of the league whose races were selected again.
    after_selection: Callable[[Connection, str], None]
    # This one raises InputError unless imports know the `columns` of a league's sheet.
    check_columns: Callable[[Mapping[str, str]], None]
    # This one returns what corrections rule in or out of the leagues named.
    load_rulings: Callable[[Connection, Collection[str]], Rulings]


def hooks_of(connection: Connection) -> Hooks:
    hooks: Hooks = connection.get_execution_options()["hooks"]
    return hooks
