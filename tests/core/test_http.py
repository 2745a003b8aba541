import gzip
import time
from contextlib import contextmanager, suppress

import pytest

from seedrank.core import http
from seedrank.core.errors import SiteError
from seedrank.core.http import PausedError, SiteClient
from seedrank.service.demo.server import serving
from tests.conftest import NOWHERE
from tests.sites import send


@contextmanager
def client_of(reply, requests_per_second=0):
    requests = []

    def logged(request):
        requests.append((time.monotonic(), request.path, request.headers))
        with suppress(ConnectionError):
            reply(request)

    with serving(logged) as url, SiteClient(url, requests_per_second) as site:
        yield site, requests


def test_two_clients_of_one_site_share_its_rate():
    started = time.monotonic()
    with client_of(lambda request: send(request, 200), requests_per_second=20) as (site, requests):
        with SiteClient(f"http://{site.host}", 20) as other:
            for each in (site, other) * 4:
                each.get("/", bytes)
        assert requests[-1][0] - started >= 7 / 20


def test_requests_say_who_is_asking_and_keep_to_the_rate():
    started = time.monotonic()
    with client_of(lambda request: send(request, 200, b"hi"), requests_per_second=20) as (site, requests):
        assert [site.get("/", bytes) for _ in range(5)] == [b"hi"] * 5
    assert requests[-1][0] - started >= 4 / 20
    assert requests[0][2]["User-Agent"].startswith("seedrank/")


def test_a_429_page_is_waited_out_with_one_short_line(capsys):
    replies = iter([(429, b"<h1>Slow down</h1>" * 99), (200, b"hi")])
    with client_of(lambda request: send(request, *next(replies), Retry_After=1)) as (site, requests):
        assert site.get("/", bytes) == b"hi"
    assert requests[1][0] - requests[0][0] >= 1
    [line] = capsys.readouterr().err.splitlines()
    assert "429" in line and "<h1>" not in line


@pytest.mark.parametrize(("status", "attempts"), [(502, http.ATTEMPTS), (429, http.ATTEMPTS), (404, 1), (403, 1)])
def test_retries_are_bounded(status, attempts):
    with (
        client_of(lambda request: send(request, status)) as (site, requests),
        pytest.raises(SiteError, match=str(status)),
    ):
        site.get("/", bytes)
    assert len(requests) == attempts


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_is_not_waited_out(wait):
    with (
        client_of(lambda request: send(request, 503, Retry_After=wait)) as (site, requests),
        pytest.raises(PausedError),
    ):
        site.get("/", bytes)
    assert len(requests) == 1


def test_an_unreachable_site_gives_one_line():
    with SiteClient(NOWHERE, 0) as site, pytest.raises(SiteError, match=r"Cannot reach 127\.0\.0\.1:9"):
        site.get("/", bytes)


def test_gzip_is_read():
    with client_of(lambda request: send(request, 200, gzip.compress(b"hi"), Content_Encoding="gzip")) as (site, _):
        assert site.get("/", bytes) == b"hi"


def stream(request, start, chunk, pause):
    request.wfile.write(start)
    for _ in range(400):
        request.wfile.write(chunk)
        time.sleep(pause)


@pytest.mark.parametrize(
    ("reply", "refusal"),
    [
        (lambda r: send(r, 200, b" " * 17 * 2**20), "16 MiB"),
        (lambda r: send(r, 200, gzip.compress(b" " * 40 * 2**20, 1), Content_Encoding="gzip"), "16 MiB"),
        (lambda r: stream(r, b"HTTP/1.0 200 OK\r\n\r\n", b" " * 2**20, 0), "16 MiB"),
        (lambda r: stream(r, b"HTTP/1.0 200 OK\r\n\r\n", b" ", 0.02), "took over"),
        (lambda r: stream(r, b"HTTP/1.0 200 OK\r\nX: ", b"x", 0.02), "took over"),
    ],
    ids=["oversized", "bomb", "endless", "dripping", "dripping headers"],
)
def test_replies_past_the_limits_are_refused(reply, refusal, monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_SECONDS", 0.3 if refusal == "took over" else 60)
    with client_of(reply) as (site, requests), pytest.raises(SiteError, match=refusal):
        site.get("/", bytes)
    assert len(requests) == 1


def test_a_redirect_is_followed_within_the_site_alone():
    with client_of(lambda request: send(request, 200, b"elsewhere")) as (other, other_requests):
        targets = {"/near": "/here", "/far": f"http://{other.host}/", "/loop": "/loop"}

        def reply(request):
            return (
                send(request, 302, Location=targets[request.path])
                if request.path in targets
                else send(request, 200, b"hi")
            )

        with client_of(reply) as (site, _):
            assert site.get("/near", bytes) == b"hi"
            for path in ("/far", "/loop"):
                with pytest.raises(SiteError, match="redirected"):
                    site.get(path, bytes)
    assert other_requests == []
