import json
import re
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedrank.core.clock import now
from seedrank.core.http import PausedError
from seedrank.discord.jobs.delivering import deliver
from seedrank.discord.webhook import Webhook, escape
from seedrank.leagues.league import League
from seedrank.service.demo.server import serving
from seedrank.service.jobs import announcing
from seedrank.service.jobs.health import Alarm


class Discord:
    """Gives the replies that are queued, and then succeeds."""

    def __init__(self):
        self.replies, self.requests, self.url = [], [], None

    def reply(self, request):
        content = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        self.requests.append((request.command, request.path, request.headers["User-Agent"], content))
        status, fields, headers = self.replies.pop(0) if self.replies else (200, {"id": "42"}, {})
        body = json.dumps(fields).encode()
        request.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            request.send_header(name, str(value))
        request.end_headers()
        request.wfile.write(body)


@pytest.fixture
def discord():
    server = Discord()
    with serving(server.reply) as url:
        server.url = f"{url}/api/webhooks/1/secret?thread_id=7"
        yield server


def tell(install, url):
    return deliver(install.context, url, lambda webhook: webhook.post("Hello"))


def test_requests_are_as_discord_asks(discord):
    webhook = Webhook(discord.url)
    discord.replies = [(429, {"retry_after": 0.01}, {})]
    assert webhook.post("x" * 3000) == "42" and webhook.edit("42", "y")
    discord.replies = [(404, {"code": 10008}, {})] * 2
    assert not webhook.edit("42", "y")
    webhook.delete("42")
    post, message = "/api/webhooks/1/secret?thread_id=7&wait=true", "/api/webhooks/1/secret/messages/42?thread_id=7"
    expected = [("POST", post)] * 2 + [("PATCH", message)] * 2 + [("DELETE", message)]
    assert [request[:2] for request in discord.requests] == expected
    assert all(re.fullmatch(r"DiscordBot \(\S+, [\d.]+\)", request[2]) for request in discord.requests)
    assert json.loads(discord.requests[0][3]) == {"content": "x" * 2000, "allowed_mentions": {"parse": []}}


def test_a_deleted_webhook_is_never_asked_again_and_status_says_so(empty, discord, monkeypatch):
    discord.replies = [(404, {"message": "Unknown Webhook", "code": 10015}, {})]
    assert [tell(empty, discord.url) for _ in range(3)] == [False] * 3 and len(discord.requests) == 1
    assert empty.value("SELECT retry_at FROM store.webhook_failures") is None
    monkeypatch.setenv("SEEDRANK_WEBHOOK_URL", discord.url)
    assert "the webhook no longer exists" in empty.run("status")
    assert "secret" not in str(empty.rows("TABLE store.webhook_failures"))
    assert tell(empty, discord.url.replace("secret", "new"))


@pytest.mark.parametrize(
    ("replies", "seconds"),
    [
        ([(429, {}, {"Retry-After": "3600"})], 3600),
        ([(429, {}, {"Retry-After": "1800.5"})], 1800),
        ([(429, {"retry_after": 900.2}, {})], 900),
        ([(429, {"retry_after": 42_000}, {"Retry-After": "42000"})], 42),
        ([(503, {}, {"Retry-After": "600"})], 600),
        ([(404, {}, {})], 86_400),
        ([(500, {}, {})] * 2, 60),
    ],
)
def test_a_pause_outlasts_the_process(empty, discord, replies, seconds):
    discord.replies = list(replies)
    assert not any(tell(empty, discord.url) for _ in range(3)) and len(discord.requests) == len(replies)
    wait = empty.value("SELECT retry_at FROM store.webhook_failures") - now()
    assert abs(wait - timedelta(seconds=seconds)) < timedelta(seconds=30)
    empty.rows("UPDATE store.webhook_failures SET retry_at = now()")
    assert tell(empty, discord.url) and empty.rows("TABLE store.webhook_failures") == []


@pytest.mark.parametrize(
    ("version", "fields", "headers"),
    [
        ("", {"retry_after": 42_000}, {"Retry-After": 42_000}),
        ("", {"retry_after": 42_000}, {"Retry-After": 42}),
        ("", {"retry_after": 42_000}, {}),
        ("", {}, {"Retry-After": 42_000, "X-RateLimit-Remaining": 4}),
        pytest.param("", {}, {"Retry-After": 42}, id="Cloudflare"),
        ("/v6", {"retry_after": 42_000}, {"Retry-After": 42_000}),
        ("/v8", {"retry_after": 42}, {"Retry-After": 42}),
        ("/v10", {"retry_after": 42}, {}),
    ],
)
def test_a_wait_is_read_in_the_unit_of_whoever_asks_for_it(discord, version, fields, headers):
    discord.replies = [(429, fields, headers)]
    with pytest.raises(PausedError) as paused:
        Webhook(discord.url.replace("/api", f"/api{version}")).post("Hello")
    assert (paused.value.until - now()).total_seconds() == pytest.approx(42, abs=2)


def test_a_wait_of_some_milliseconds_is_waited_out(discord):
    discord.replies = [(429, {"retry_after": 20}, {"Retry-After": 20})]
    assert Webhook(discord.url).post("Hello") == "42" and len(discord.requests) == 2


def test_the_reset_header_is_in_seconds_even_at_the_usual_address(discord, monkeypatch):
    monkeypatch.setattr(Webhook, "_allowances", {})
    discord.replies = [(200, {"id": "42"}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset-After": 90})]
    Webhook(discord.url).post("Hello")
    with pytest.raises(PausedError) as paused:
        Webhook(discord.url).post("Hello")
    assert (paused.value.until - now()).total_seconds() == pytest.approx(90, abs=2)


@pytest.mark.parametrize(
    ("status", "headers", "times"), [(502, {}, 1), (504, {}, 1), (503, {"Retry-After": 60}, 1), (409, {}, 2)]
)
def test_an_alarm_and_its_end_are_sent_again_only_if_refused(empty, discord, monkeypatch, status, headers, times):
    monkeypatch.setenv("SEEDRANK_WEBHOOK_URL", discord.url)
    for raised in ([Alarm("fit_rejected", "cup", "It went badly.")], []):
        monkeypatch.setattr(announcing, "alarms", lambda *arguments, raised=raised: raised)
        discord.replies, discord.requests = [(status, {}, headers)], []
        for _ in range(3):
            announcing.announce_alarms(empty.context, [League(name="cup")])
            empty.rows("UPDATE store.webhook_failures SET retry_at = now()")
        assert len(discord.requests) == times
    assert empty.rows("TABLE store.alarms") == []


@given(st.text("ab1 .#-:/\\*_~`|<>[]@\n"))
def test_escaped_text_reads_the_same_and_holds_no_markup(text):
    escaped = escape(text)
    assert re.sub(r"\\(.)", r"\1", escaped) == " ".join(text.split())
    assert not re.search(r"[*_~`|<>\[\]@\n]|://|:\w+:|^(#+|-#?|\d+\.) ", re.sub(r"\\.", "?", escaped))
