"""Failures that a user can act on. Each message is one line that says what to do."""


class SeedrankError(Exception):
    """The base of every expected failure."""


class InputError(SeedrankError):
    """An argument, a setting or a file is wrong."""


class UnknownError(InputError):
    """What was asked for does not exist. `close` are names that may have been meant."""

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
