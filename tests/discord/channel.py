"""A Discord channel on loopback. It turns away what Discord's documentation says that Discord does, and notes it."""

import itertools
import json
import re
import time
from urllib.parse import parse_qs, urlsplit

from tests.sites import send

TOKEN = "s3cret-token"


class Channel:
    """`faults` are answered first. A status with fields turns the request away.

    With a bare status the request is carried out before that is answered, and with None it gets no answer.
    """

    def __init__(self):
        self.messages, self.methods, self.breaches, self.faults = {}, [], [], []
        self.bucket_size, self.bucket_seconds = 5, 0.2
        self._ids, self._refill_at, self._left = itertools.count(1000), 0.0, 0

    @property
    def texts(self):
        return [content for _, content in self.messages.values()]

    def take(self):
        """The methods of the requests since the last time."""
        methods, self.methods = self.methods, []
        return methods

    def reply(self, request):
        body = json.loads(request.rfile.read(int(request.headers.get("Content-Length", 0))) or "{}")
        self.methods.append(request.command)
        if time.monotonic() >= self._refill_at:
            self._refill_at, self._left = time.monotonic() + self.bucket_seconds, self.bucket_size
        self._left -= 1
        wait = round(self._refill_at - time.monotonic() + 0.001, 3)
        if self._left < 0:
            self.breaches.append("rate limit")
            status, fields = 429, {"retry_after": wait, "global": False}
        else:
            fault = self.faults.pop(0) if self.faults else ()
            status, fields = fault if fault and isinstance(fault, tuple) else self._answer(request, body)
            if isinstance(fault, int):
                status, fields = fault, {}
            if fault is None:
                return
        content = b"" if status == 204 else json.dumps(fields).encode()
        limits = {"X_RateLimit_Remaining": max(0, self._left), "X_RateLimit_Reset_After": wait}
        send(request, status, content, **limits)

    def _answer(self, request, body):
        address = urlsplit(request.path)
        webhook, message = re.search(rf"/webhooks/(\d+)/{TOKEN}(?:/messages/(\d+))?$", address.path).groups()
        if message and self.messages.get(message, (None,))[0] != webhook:
            return 404, {"code": 10008, "message": "Unknown Message"}
        if request.command == "DELETE":
            del self.messages[message]
            return 204, {}
        if not 0 < len(body["content"].encode("utf-16-le")) <= 4000:
            self.breaches.append("length")
            return 400, {"code": 50035, "message": "Invalid Form Body"}
        if body.get("allowed_mentions") != {"parse": []}:
            self.breaches.append("mentions")
        message = message or str(next(self._ids))
        self.messages[message] = (webhook, body["content"])
        waits = request.command == "PATCH" or parse_qs(address.query).get("wait") == ["true"]
        return (200, {"id": message}) if waits else (204, {})
