import re
from pathlib import Path

from seedrank.core.settings import Settings

COMPOSE = (Path(__file__).parents[2] / "docker-compose.yml").read_text()
# These belong to the image, its volumes or the other containers.
FIXED = {"home", "cache", "stan_cpu", "database_url", "dashboard_password", "report_dir", "http_address"}


def test_every_other_setting_in_the_env_file_reaches_the_container():
    passed = re.findall(r"^      SEEDRANK_(\w+): \$\{SEEDRANK_\1:-\}$", COMPOSE, re.MULTILINE)
    assert {name.lower() for name in passed} == set(Settings.model_fields) - FIXED
    assert "STAN_CPU: ${STAN_CPU:-" in COMPOSE


def test_a_setting_that_the_env_file_lacks_keeps_its_default(monkeypatch):
    for name in set(Settings.model_fields) - FIXED:
        monkeypatch.setenv(f"SEEDRANK_{name.upper()}", "")
    assert not Settings().model_fields_set - FIXED
