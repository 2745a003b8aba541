"""Makes replies that are built once and sent many times: JSON, and pages in the report's look."""

import gzip
import hashlib
import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from fastapi import Request, Response
from jinja2 import ChoiceLoader, Environment, PackageLoader
from pydantic import TypeAdapter

from seedrank.core.tabular import plain
from seedrank.site.report import site
from seedrank.site.report.frames import Content, Menu
from seedrank.site.web import wording
from seedrank.site.web.written import written

HTML = "text/html; charset=utf-8"
_WORTH_COMPRESSING = 1000
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class Reply:
    body: bytes
    compressed: bytes | None
    media_type: str
    etag: str
    status: int = 200

    @classmethod
    def of(cls, body: bytes, media_type: str) -> "Reply":
        compressed = gzip.compress(body, 3) if len(body) > _WORTH_COMPRESSING else None
        return cls(body, compressed, media_type, f'W/"{hashlib.blake2b(body, digest_size=12).hexdigest()}"')

    @classmethod
    def of_rows(cls, schema: Hashable, value: object) -> "Reply":
        """Reply with the fields that the schema lists, so that any other stays private."""
        rows = _adapter(schema)
        return cls.of_json(rows.dump_python(rows.validate_python(value)))

    @classmethod
    def of_json(cls, value: object) -> "Reply":
        """Reply with a value as `--json` prints it."""
        return cls.of(json.dumps(plain(value)).encode(), "application/json")

    @property
    def size(self) -> int:
        return len(self.body) + len(self.compressed or b"") + _WORTH_COMPRESSING

    def to(self, request: Request) -> Response:
        """Answer a request. No cache may reuse the reply unasked, since a racer can be hidden at any moment."""
        headers = {"ETag": self.etag, "Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
        if self.status == 200 and self.etag in request.headers.get("If-None-Match", ""):
            return Response(status_code=304, headers=headers)
        if self.compressed and "gzip" in request.headers.get("Accept-Encoding", ""):
            return Response(self.compressed, self.status, headers | {"Content-Encoding": "gzip"}, self.media_type)
        return Response(self.body, self.status, headers, self.media_type)


@dataclass(frozen=True)
class Page:
    """A page gets its frame as it is sent, so that one cached page keeps each visitor's league in its menu."""

    content: Content
    status: int = 200

    @property
    def size(self) -> int:
        return len(self.content.main) + _WORTH_COMPRESSING

    def to(self, request: Request) -> Response:
        content = self.content._replace(league=self.content.league or request.query_params.get("league"))
        menus = written(request.app.state.reads.settings.report_dir).menus
        return replace(_framed(content, menus), status=self.status).to(request)


def page(template: str, **values: Any) -> Page:
    """Render a page of the site. It is of the `league` among the values, or else of the one that its address names."""
    league = values.get("league")
    return Page(site.content_of(_environment().get_template(f"{template}.html"), league and league.name, "/", **values))


def document(template: str, **values: Any) -> Reply:
    """Render a template that is a whole document, with none of the site's frame."""
    return Reply.of(_environment().get_template(f"{template}.html").render(**values).encode(), HTML)


@lru_cache(64)
def _framed(content: Content, menus: tuple[Menu, ...]) -> Reply:
    return Reply.of(site.framed(content, menus, is_served=True), HTML)


@cache
def _environment() -> Environment:
    loader = ChoiceLoader([PackageLoader("seedrank.site.web"), PackageLoader("seedrank.site.report")])
    environment = site.template_environment().overlay(loader=loader)
    environment.globals = {**environment.globals, "wording": wording}
    return environment
