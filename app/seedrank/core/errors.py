"""Defines the failures that a user can act on. Each message is one line that says what to do."""

import traceback
from pathlib import Path

STOPPED = "It was stopped."


class SeedrankError(Exception):
    """Every expected failure derives from this class."""


class InputError(SeedrankError):
    """An argument, a setting or a file is wrong."""


class UnknownError(InputError):
    """The thing that was asked for does not exist. `close` are names that may have been meant."""

    def __init__(self, message: str, close: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.close = close


class SetupError(SeedrankError):
    """The toolchain or the database cannot be installed, started or reached."""


class SiteError(SeedrankError):
    """A site did not give a usable reply."""


class FitError(SeedrankError):
    """A model could not be fitted."""


class TooLittleDataError(FitError):
    """There is nothing to fit yet."""


def describe(error: BaseException) -> str:
    """Say what went wrong, in words that may be stored and shown."""
    if isinstance(error, SeedrankError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}" + (f": {error.filename}." if error.filename else ".")
    # The text of an unforeseen error could name a racer, and so stays out of the database.
    if isinstance(error, Exception):
        places = [f" at {Path(each.filename).name}:{each.lineno}" for each in traceback.extract_tb(error.__traceback__)]
        return f"Unexpected {type(error).__name__}{''.join(places[-1:])}."
    return STOPPED
