"""The Compose file, the Caddyfile and the host's walkthrough, as far as they run with no Docker engine."""

import io
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest
import yaml

from seedrank.core.settings import Settings
from seedrank.service.demo.server import serving
from seedrank.site.web.refusals import LONGEST_ADDRESS
from tests.docs.walkthrough import ROOT, follow
from tests.processes import eventually, running
from tests.sites import send

COMPOSE = (ROOT / "docker-compose.yml").read_text()
# These belong to the image, its volumes or the other containers.
FIXED = {"home", "cache", "stan_cpu", "database_url", "dashboard_password", "report_dir", "http_address"}


def test_every_other_setting_in_the_env_file_reaches_the_container():
    passed = re.findall(r"^      SEEDRANK_(\w+): \$\{SEEDRANK_\1:-", COMPOSE, re.MULTILINE)
    assert {name.lower() for name in passed} == set(Settings.model_fields) - FIXED | {"sheet_url", "domain"}
    assert "STAN_CPU: ${STAN_CPU:-" in COMPOSE


def test_a_setting_that_the_env_file_lacks_keeps_its_default(monkeypatch):
    for name in set(Settings.model_fields) - FIXED:
        monkeypatch.setenv(f"SEEDRANK_{name.upper()}", "")
    assert not Settings().model_fields_set - FIXED


def make_env(words=("make", ".env")):
    return subprocess.check_output([*words, "--silent", "--file", ROOT / "Makefile"], text=True)


def test_caddy_runs_only_with_a_domain_and_nothing_else_is_public():
    compose = [shutil.which("docker-compose")] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("Docker Compose is not installed")
    make_env()
    shutil.copy(ROOT / "docker-compose.yml", ".")

    def services_with(line):
        Path(".env").write_text(f"{Path('.env').read_text()}{line}\n")
        services = json.loads(subprocess.check_output([*compose, "config", "--format", "json"]))["services"]
        return {name: each for name, each in services.items() if each.get("deploy", {}).get("replicas", 1)}

    private = services_with("")
    assert private.keys() == {"postgres", "seedrank", "grafana"}
    assert {port["host_ip"] for each in private.values() for port in each["ports"]} == {"127.0.0.1"}
    assert private["seedrank"]["environment"]["SEEDRANK_PUBLIC_URL"] == ""
    public = services_with("SEEDRANK_DOMAIN=ratings.example.org\nGRAFANA_REPLICAS=0")
    assert public.keys() == {"postgres", "seedrank", "caddy"}
    assert public["seedrank"]["environment"]["SEEDRANK_PUBLIC_URL"] == "https://ratings.example.org"


@pytest.mark.skipif(not shutil.which("caddy"), reason="caddy is not on PATH")
def test_caddy_passes_on_the_longest_address_and_the_visitors_own_ip(tmp_path):
    def echo(request):
        send(request, 200, f"{request.headers['X-Forwarded-For']} {len(request.path)}".encode())

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # These keep Caddy on loopback, away from any certificate authority and from this machine's list of them.
    local = ["default_bind 127.0.0.1", "local_certs", "skip_install_trust", "auto_https disable_redirects"]
    source = (ROOT / "docker/Caddyfile").read_text()
    Path("Caddyfile").write_text(source.replace("\n{\n", "\n".join(["\n{", *local, f"https_port {port}\n"]), 1))
    assert "local_certs" in Path("Caddyfile").read_text()
    with serving(echo) as upstream, ExitStack() as stack:
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "SEEDRANK_DOMAIN": "localhost"}
        caddy = stack.enter_context(subprocess.Popen(["caddy", "run"], env=environment | {"UPSTREAM": upstream}))
        stack.callback(caddy.terminate)
        address = f"https://localhost:{port}/{'x' * (LONGEST_ADDRESS - 1)}"

        def answer():
            with suppress(httpx.ConnectError, OSError):
                trusted = ssl.create_default_context(cafile=".local/share/caddy/pki/authorities/local/root.crt")
                with httpx.Client(transport=httpx.HTTPTransport(trusted, local_address="127.0.0.2")) as visitor:
                    return visitor.get(address, headers={"X-Forwarded-For": "192.0.2.1", "Referer": address})

        assert eventually(answer, 20).text == f"127.0.0.2 {LONGEST_ADDRESS}"


@pytest.mark.slow
def test_a_host_follows_the_walkthrough_to_a_site_and_its_backup(fitted, sites, monkeypatch):
    """A process stands in for the service's container, and the folder `home` for its volume."""
    volumes = yaml.safe_load(COMPOSE)["services"]["seedrank"]["volumes"]
    assert {"./config:/etc/seedrank:ro", "home:/var/lib/seedrank"} <= set(volumes)
    Path("config").mkdir()
    monkeypatch.setenv("SEEDRANK_CONFIG", "config/seedrank.toml")

    def append(words):
        Path(words[-1]).write_text(f"{Path(words[-1]).read_text()}{words[1]}\n")
        return ""

    def up(words):
        named = {line.partition("=")[0] for line in Path(".env").read_text().splitlines()}
        assert named == {*re.findall(r"\$\{(\w+):\?", COMPOSE), *re.findall(r"replicas: 0\$\{(\w+)", COMPOSE)}
        service = stack.enter_context(
            running("serve", home="home", http_address="127.0.0.1:0", sync_interval_seconds=1)
        )
        url = eventually(lambda: service.events("website"))[0]["url"]
        eventually(lambda: service.events("sync") and service.events("backup") and service.events("report"))
        eventually(lambda: "Leaderboard" in httpx.get(url, follow_redirects=True, trust_env=False, timeout=60).text)
        return ""

    def copy(words):
        stack.close()
        shutil.copytree(words[3].replace("seedrank:/var/lib/seedrank", "home"), Path(words[3]).name)
        return ""

    def execute(words):
        if words[-2] == "<":
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path(words[-1]).read_bytes())))
            words = words[:-2]
        return fitted.run(*words[words.index("seedrank") + 2 :])

    docker = {"docker compose up": up, "docker compose cp": copy, "docker compose exec": execute}
    with ExitStack() as stack:
        follow("docs/host.md", fitted, {"sudo": None, "make .env": make_env, "echo": append} | docker)
    assert Path(".env").stat().st_mode & 0o077 == 0
    [backup] = Path("backups").iterdir()
    fitted.run("db", "restore", backup, "--overwrite")
    assert fitted.values("SELECT league FROM dashboard.leagues") == ["main"]


def test_git_takes_the_configuration_that_the_pages_workflow_reads_but_no_secret():
    subprocess.run(["git", "init", "--quiet"], check=True)
    shutil.copy(ROOT / ".gitignore", ".")
    private = [".env", "config/seedrank.toml", "backups/daily.zip"]
    assert subprocess.check_output(["git", "check-ignore", "seedrank.toml", *private], text=True).split() == private
