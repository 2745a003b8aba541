from tests.events.conftest import no_database  # noqa: F401
