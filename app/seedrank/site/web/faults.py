"""Why a request gets no answer, in words that are safe to show to anyone."""

from seedrank.core.errors import FitError, InputError, UnknownError, describe
from seedrank.core.progress import log

DATABASE_DOWN = "The database cannot be reached. This recovers by itself when it is back."
SITE_DOWN = "racetime.gg cannot be reached, so rooms and results may be out of date. This recovers by itself."
# The jobs' advice names the commands' options.
_AS_PARAMETERS = {
    "--allow-new": "allow_new=true",
    "--race or --version": "race or version",
    "--race or --mode": "race or mode",
}


class RefusedError(Exception):
    def __init__(self, status: int, message: str, close: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.status, self.close = status, close


def refusal_for(error: Exception) -> RefusedError:
    """Any other error's text could tell of the server, and so goes to the log alone."""
    if isinstance(error, RefusedError):
        return error
    if not isinstance(error, InputError | FitError):
        log("website", status="failed", detail=describe(error))
        return RefusedError(500, "Something went wrong here. The service's log says where.")
    message = str(error)
    for option, parameter in _AS_PARAMETERS.items():
        message = message.replace(option, parameter)
    if isinstance(error, UnknownError):
        return RefusedError(404, message, error.close)
    return RefusedError(409 if isinstance(error, FitError) else 400, message)
