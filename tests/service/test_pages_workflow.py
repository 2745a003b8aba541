"""The workflow's own `run` steps, with a folder in place of GitHub's releases."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from seedrank.core.clock import now
from seedrank.discord.jobs.posting import post_results
from seedrank.service.demo.server import serving
from tests.discord.channel import TOKEN, Channel
from tests.sites import send

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("gpg"), reason="gpg is not on PATH")]
ROOT = Path(__file__).parents[2]
STEPS = yaml.safe_load((ROOT / ".github/workflows/ratings.yml").read_text())["jobs"]["update"]["steps"]
PASSPHRASE = "a passphrase with $paces and 'quotes' in it"
# Releases are immutable here, so only a draft takes further files.
GH = """#!/usr/bin/env bash
[ -z "${GH_IS_DOWN:-}" ] || exit 1
case $2 in
  list) [[ ! -d release || $* == *--exclude-drafts* ]] || echo database ;;
  view) ls release ;;
  download) cp "release/$5" "$7" ;;
  create) [[ $* == *--draft* ]] && mkdir release && cp "$4" release ;;
  upload) cp "$4" release ;;
  delete-asset) rm "release/$4" ;;
esac
"""


@pytest.fixture
def secrets():
    """The repository's secrets, which reach only the steps that name them."""
    return {"secrets.DATABASE_PASSPHRASE": PASSPHRASE}


@pytest.fixture
def step(tmp_path, secrets):
    Path("scripts").symlink_to(ROOT / "scripts")
    Path("gh").write_text(GH)
    Path("gh").chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])

    def step(name, home="home", **variables):
        [found] = [each for each in STEPS if each.get("name", "").startswith(name)]
        named = {variable: source.strip("${ }") for variable, source in found.get("env", {}).items()}
        secret = {variable: secrets[source] for variable, source in named.items() if source in secrets}
        environment = os.environ | {"PATH": path, "SEEDRANK_HOME": str(tmp_path / home)} | secret | variables
        command = ["bash", "-e", "-c", found["run"]]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    return step


def test_a_run_goes_on_from_the_encrypted_database_of_the_last(step, clone, empty_template, fitted, sites):
    hidden = fitted.value("SELECT name FROM dashboard.leaderboard WHERE rank = 1")
    assert "first run" in step("Restore").stdout
    fitted.run("correct", "hide", "--racer", hidden, "--reason", "asked")
    assert step("Save").returncode == 0
    [saved] = Path("release").iterdir()
    assert b"PK\3\4" not in saved.read_bytes()[:100]

    later = clone(empty_template)
    assert "cannot be decrypted" in step("Restore", "later", DATABASE_PASSPHRASE="x" * 32).stderr
    assert "32 characters" in step("Restore", "later", DATABASE_PASSPHRASE="").stderr
    assert step("Restore", "later", GH_IS_DOWN="1").returncode == 1
    assert "before saving" in step("Save", "later").stderr

    Path("seedrank.toml").write_text('[leagues.main]\nmodel = "inverse-gamma"\n')
    sites.add_race("tonight", {"demo0001": 4000, "demo0002": 4100})
    for name in ("Restore", "Sync", "Save", "Write"):
        done = step(name, "later")
        assert done.returncode == 0, done.stderr
    assert later.values("SELECT DISTINCT race FROM dashboard.rating_changes") == ["smr/tonight"]
    assert hidden not in Path("site/index.html").read_text()
    assert "Another copy was saved" in step("Save").stderr

    for _ in range(2):
        step("Save", "later")
    assert sorted(path.name for path in Path("release").iterdir()) == [f"database-0000000{n}.gpg" for n in (2, 3, 4)]


def test_an_update_names_its_leagues_and_tells_discord_of_results_and_alarms(step, secrets, empty, monkeypatch):
    rows = ["race,date,racer,time", "Old,2024-01-01,Ann,3600", "Old,2024-01-01,Bo,3700"]
    sheet, results, alarms = (lambda request: send(request, 200, "\n".join(rows).encode())), Channel(), Channel()
    Path("seedrank.toml").write_text('[leagues.cup]\nmodel = "inverse-gamma"\nsheet = "$SEEDRANK_SHEET_URL"')
    with serving(sheet) as sheet_url, serving(results.reply) as results_url, serving(alarms.reply) as alarms_url:
        secrets["secrets.SEEDRANK_SHEET_URL"] = f"{sheet_url}/s3cret"
        secrets["secrets.SEEDRANK_RESULTS_WEBHOOK_URL"] = f"{results_url}/api/webhooks/1/{TOKEN}"
        secrets["secrets.SEEDRANK_WEBHOOK_URL"] = f"{alarms_url}/api/webhooks/2/{TOKEN}"
        step("Restore")
        with monkeypatch.context() as patch:
            for name in ("SEEDRANK_SHEET_URL", "SEEDRANK_RESULTS_WEBHOOK_URL"):
                patch.setenv(name, secrets[f"secrets.{name}"])
            empty.run("sync")
            post_results(empty.context)
        step("Save")

        # This race ended before the restore, as every race that a scheduled run finds has.
        rows += [f"New,{now():%Y-%m-%d %H:%M},Ann,3800", f"New,{now():%Y-%m-%d %H:%M},Bo,3500"]
        empty.rows("TRUNCATE store.races CASCADE")
        assert step("Restore").returncode == 0
        update = step("Sync")
        assert update.returncode == 0 and update.stdout.startswith("League cup: "), update.stderr
        assert len(results.texts) == 1 and "New" in results.texts[0]

        Path("seedrank.toml").write_text("[leagues.cup]\nskil = 1")
        broken = step("Sync")
        assert broken.returncode == 1 and "skil" in broken.stderr and "skil" in alarms.texts[0]
    assert "s3cret" not in str([update, broken])
