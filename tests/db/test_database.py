import os
import socket
import subprocess

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from seedrank.core.processes.cores import usable_cores
from tests.conftest import Install
from tests.processes import running


def test_two_first_commands_on_an_empty_home_share_one_private_server_that_stops_and_restarts(home, capsys):
    with running("status") as first, running("leagues") as second:
        assert (first.process.wait(300), second.process.wait(300)) == (0, 0), first.output + second.output
    command = Install(None, capsys)
    url = command.run("db", "url").strip()
    with psycopg.connect(url) as connection:
        assert connection.execute("SHOW listen_addresses").fetchone() == ("127.0.0.1",)
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(url, password="guess")
    assert (home / "postgres-login.json").stat().st_mode & 0o077 == 0
    assert [command.run("db", "stop") for _ in range(2)] == ["Stopped.\n", "It was not running.\n"]
    assert command.run("db", "url").strip() == url


def test_after_a_reboot_the_old_pid_may_be_another_programs(home, capsys):
    command, pid_file = Install(None, capsys), home / "postgres/data/postmaster.pid"
    port = int(conninfo_to_dict(command.run("db", "url").strip())["port"])
    left_behind = pid_file.read_text().partition("\n")[2]
    command.run("db", "stop")
    owner = pid_file.parent.stat().st_uid
    with subprocess.Popen(["sleep", "600"], user=owner) as stranger, socket.create_server(("127.0.0.1", port)):
        try:
            pid_file.write_text(f"{stranger.pid}\n{left_behind}")
            os.chown(pid_file, owner, -1)
            assert command.run("db", "stop") == "It was not running.\n"
            command.run("status")
            assert stranger.poll() is None
        finally:
            stranger.kill()


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg", "postgresql+psycopg2", "jdbc:postgresql"])
def test_any_usual_spelling_of_a_url_works(empty, monkeypatch, scheme):
    monkeypatch.setenv("SEEDRANK_DATABASE_URL", empty.url.replace("postgresql", scheme, 1))
    assert empty.run("db", "url").strip() == empty.url
    empty.run("status")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://u:hunter2@127.0.0.1:9/db",
        "mysql://u:hunter2@127.0.0.1/db",
        "postgresql://u:hunter2%zz@127.0.0.1/db",
    ],
)
def test_a_wrong_url_gives_one_line_without_its_password(empty, monkeypatch, url):
    monkeypatch.setenv("SEEDRANK_DATABASE_URL", url)
    [line] = empty.call("status").err.splitlines()
    assert "SEEDRANK_DATABASE_URL" in line and "hunter2" not in line


def test_a_wrong_setting_is_named(empty, monkeypatch):
    monkeypatch.setenv("SEEDRANK_REQUESTS_PER_SECOND", "fast")
    assert "SEEDRANK_REQUESTS_PER_SECOND" in empty.call("sync").message


def test_a_containers_quota_limits_the_cores_used(tmp_path):
    unlimited = usable_cores(tmp_path)
    for quota, expected in (("max 100000", unlimited), ("50000 100000", 1), ("99900000 100000", unlimited)):
        (tmp_path / "cpu.max").write_text(quota)
        assert usable_cores(tmp_path) == expected
