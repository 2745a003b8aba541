import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from seedrank.db.tables import metadata

pytestmark = pytest.mark.slow


def everything(install):
    tables = metadata.tables.keys() - {"store.restores"}
    return {name: install.values(f"SELECT md5(t::text) FROM {name} t ORDER BY 1") for name in tables}


def test_a_backup_restores_whole_and_work_goes_on(clone, fitted_template):
    original = clone(fitted_template)
    original.run("correct", "exclude", "--race", "demo-race-0001", "--reason", "void")
    original.run("db", "backup", "file")
    assert Path("file").stat().st_mode & 0o077 == 0
    assert "exists" in original.call("db", "backup", "file").message
    forecast = original.json("predict", "demo0001", "demo0002")

    restored = clone("template0")
    restored.run("db", "restore", "file")
    assert everything(restored) == everything(original)
    assert restored.json("predict", "demo0001", "demo0002") == forecast
    assert "correction 2" in restored.run("correct", "hide", "--racer", "demo0001", "--reason", "asked")


def test_restore_overwrites_only_when_told_and_only_from_a_whole_file(fitted):
    fitted.run("db", "backup", "file")
    backed_up = everything(fitted)
    fitted.run("correct", "exclude", "--race", "demo-race-0001", "--reason", "void")
    fitted.rows("CREATE VIEW public.mine AS SELECT * FROM dashboard.leaderboard")
    later, content = everything(fitted), Path("file").read_bytes()
    assert "--overwrite" in fitted.call("db", "restore", "file").message
    middle = len(content) // 2
    for damaged in (content[:middle], content[:middle] + b"x" * 64 + content[middle + 64 :], b"race,racer"):
        Path("damaged").write_bytes(damaged)
        assert fitted.call("db", "restore", "damaged", "--overwrite").message
    assert everything(fitted) == later
    fitted.run("db", "restore", "file", "--overwrite")
    assert everything(fitted) == backed_up
    assert fitted.rows("TABLE public.mine")


def test_a_backup_of_an_older_schema_is_migrated_and_one_of_a_newer_is_refused(empty):
    for revision in ("0001", "9999"):
        with zipfile.ZipFile(revision, "w") as backup:
            backup.writestr(
                "seedrank-backup.json", json.dumps({"revision": revision, "tables": {"racers": ["id", "name"]}})
            )
            backup.writestr("racers", "a\tAnn\n")
    assert "newer schema" in empty.call("db", "restore", "9999").message
    empty.rows("CREATE VIEW public.mine AS SELECT * FROM dashboard.match_cards")
    empty.rows("GRANT SELECT ON dashboard.races TO PUBLIC")
    views = "SELECT oid, relacl::text, obj_description(oid) FROM pg_class WHERE relkind = 'v'"
    views += " AND relnamespace IN ('dashboard'::regnamespace, 'public'::regnamespace) ORDER BY oid"
    before = empty.rows(views)
    assert "into the database test_" in empty.run("db", "restore", "0001")
    assert empty.rows(views) == before
    assert empty.values("SELECT name FROM dashboard.racers") == ["Ann"]


def test_a_backup_can_be_piped_in_as_a_container_needs(empty):
    empty.rows("INSERT INTO store.racers (id, name) VALUES ('a', 'Ann')")
    empty.run("db", "backup", "file")
    empty.rows("DELETE FROM store.racers")
    command = [sys.executable, "-m", "seedrank", "db", "restore", "-"]
    subprocess.run(command, input=Path("file").read_bytes(), check=True)
    assert empty.values("SELECT name FROM store.racers") == ["Ann"]
