"""`seedrank sql` has the dashboard role's reach and no more, on servers as people really have them."""

import os
import pwd
import shutil
import socket
import subprocess
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from seedrank.db import roles
from tests.conftest import open_folder
from tests.db.test_locks import RESULTS
from tests.processes import eventually

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


def test_sql_reads_the_views_and_nothing_else(empty):
    [who] = empty.json("sql", "SELECT session_user AS login, current_user AS role, count(*) FROM racers")
    assert who["login"] == who["role"] and who["role"].endswith("_dashboard")
    for query in (
        "TABLE store.racers",
        "TABLE store.logins",
        "SELECT set_config('role', 'seedrank', false)",
        "SET SESSION AUTHORIZATION seedrank",
        "SELECT pg_read_file('PG_VERSION')",
        "COPY (SELECT 1) TO PROGRAM 'true'",
    ):
        assert "permission denied" in empty.call("sql", query).message
    for query, advice in [
        ("COPY (TABLE racers) TO STDOUT", "--csv"),
        ("COMMIT; SELECT 1", "multiple commands"),
        ("SELECT '\udcff'", "invalid byte"),
    ]:
        [line] = empty.call("sql", query).err.splitlines()
        assert advice in line


def test_sql_works_after_a_reader_has_changed_the_roles_password(empty):
    with psycopg.connect(empty.run("db", "url", "--dashboard").strip(), autocommit=True) as reader:
        reader.execute("SET default_transaction_read_only = off")
        reader.execute("ALTER ROLE CURRENT_USER PASSWORD 'mine'")
    assert empty.json("sql", "SELECT 1 AS n") == [{"n": 1}]


@pytest.mark.parametrize("may_create_roles", [True, False])
def test_an_owner_who_is_no_superuser(clone, cluster, monkeypatch, may_create_roles):
    install = clone("template0")
    name = conninfo_to_dict(install.url)["dbname"]
    cluster.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'secret' {'CREATEROLE' * may_create_roles}")
    cluster.execute(f"ALTER DATABASE {name} OWNER TO {name}")
    # The database is named by the user alone.
    address = install.url.partition("@")[2].partition("/")[0]
    monkeypatch.setenv("SEEDRANK_DATABASE_URL", f"postgresql://{name}:secret@{address}")
    if not may_create_roles:
        [line] = install.call("sql", "TABLE leagues").err.splitlines()
        assert "CREATEROLE" in line and f"{name}_dashboard" in line
        cluster.execute(f"CREATE ROLE {name}_dashboard LOGIN PASSWORD 'chosen'")
        monkeypatch.setenv("SEEDRANK_DASHBOARD_PASSWORD", "chosen")
    assert install.json("sql", "TABLE leagues") == []
    with psycopg.connect(install.run("db", "url", "--dashboard").strip()) as reader:
        assert reader.execute("TABLE dashboard.leagues").fetchall() == []
    assert install.value(f"SELECT pg_has_role('{name}', '{name}_dashboard', 'USAGE')") == may_create_roles


def test_the_password_is_sent_plain_only_to_a_server_that_refuses_a_hash_as_neon_does(empty, monkeypatch):
    sent, let_in = [], roles._let_in
    monkeypatch.setattr(roles, "_let_in", lambda *args, hashed: sent.append(hashed) or let_in(*args, hashed=hashed))
    refusal = (
        'Received HTTP code 400 from control plane: {"error":"Neon only supports being given plaintext passwords"}'
    )
    empty.rows(
        f"""CREATE SEQUENCE tries;
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
          AS $$ BEGIN IF nextval('public.tries') = 1 THEN RAISE '{refusal}'; END IF; RETURN NULL; END $$;
        CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON store.logins INITIALLY DEFERRED
          FOR EACH ROW EXECUTE FUNCTION refuse()"""
    )
    psycopg.connect(empty.run("db", "url", "--dashboard").strip()).close()
    empty.run("db", "url", "--dashboard")
    assert sent == [True, False, True]


@pytest.mark.parametrize(
    ("login", "role", "expected"),
    [("postgres.abcd", "postgres", "x_dashboard.abcd"), ("ann.lee", "ann.lee", "x_dashboard")],
)
def test_the_dashboards_login_keeps_supabases_project(login, role, expected):
    assert roles.login_name("x_dashboard", login, role) == expected


@pytest.fixture
def pooled(clone, monkeypatch):
    """A new database behind PgBouncer in transaction mode, which hands out its sessions in turn."""
    if not PGBOUNCER:
        pytest.skip("PgBouncer is not installed")
    install, folder = clone("template0"), open_folder()
    direct = conninfo_to_dict(install.url)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = f"host=127.0.0.1 port={direct['port']} dbname={direct['dbname']}"
    passwords = {"seedrank": direct["password"], "seedrank.abcd": direct["password"]}
    passwords |= {f"{direct['dbname']}_dashboard{project}": "chosen" for project in ("", ".abcd")}
    (folder / "users").write_text("".join(f'"{user}" "{password}"\n' for user, password in passwords.items()))
    (folder / "ini").write_text(
        f"[databases]\npooled = {server}\nforced = {server} user=seedrank password={direct['password']}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\npool_mode = transaction\n"
        f"server_round_robin = 1\nauth_type = scram-sha-256\nauth_file = {folder / 'users'}\n"
    )
    folder.chmod(0o755)
    user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
    with subprocess.Popen([PGBOUNCER, folder / "ini"], user=user, stderr=subprocess.DEVNULL) as pooler:
        try:
            eventually(lambda: is_listening(port), 20)
            monkeypatch.setenv("SEEDRANK_DASHBOARD_PASSWORD", "chosen")
            monkeypatch.setenv("SEEDRANK_DATABASE_URL", make_conninfo(install.url, port=port, dbname="pooled"))
            yield install
        finally:
            pooler.kill()
    shutil.rmtree(folder)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_behind_a_transaction_pooler_a_lock_has_one_holder_and_nothing_leaks(pooled, sites):
    first, second = pooled.context.database, pooled.context.database
    for _ in range(3):
        with first.lock("sync of smr") as held, second.lock("sync of smr", wait=False) as also:
            assert held and not also
    Path("cup.csv").write_text(RESULTS)
    pooled.run("import", "cup.csv", "--league", "cup")
    pooled.run("sync")
    pooled.run("db", "backup", "file")
    pooled.run("db", "restore", "file", "--overwrite")
    assert pooled.json("sql", "SELECT race_count FROM leagues ORDER BY league") == [{"race_count": n} for n in (1, 108)]
    assert pooled.rows("TABLE store.lock_holders") == []
    with psycopg.connect(os.environ["SEEDRANK_DATABASE_URL"]) as other_client:
        assert other_client.execute("SHOW lock_timeout").fetchone() == ("0",)


def test_a_pooler_that_renames_logins(pooled, monkeypatch):
    url = make_conninfo(os.environ["SEEDRANK_DATABASE_URL"], dbname="forced", user="seedrank.abcd")
    monkeypatch.setenv("SEEDRANK_DATABASE_URL", url)
    assert conninfo_to_dict(pooled.run("db", "url", "--dashboard").strip())["user"].endswith("_dashboard.abcd")
    assert "was not run" in pooled.call("sql", "TABLE store.logins").message
