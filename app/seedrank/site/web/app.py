"""Puts the paths together, behind the limits and one way of refusing."""

import re
from dataclasses import replace
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seedrank.public.jobs import SiteSettings
from seedrank.site.web import api, builder, match, overlay, pages, reference, refusals, report_files
from seedrank.site.web.reads import Link, Reads
from seedrank.site.web.refusals import RefusedError, refusal_for
from seedrank.site.web.replies import Page, Reply, page

_DESCRIPTION = f"""Ratings and forecasts of randomizer races. Everything is read-only, and open to any origin.

Replies may gain fields. One address may make {refusals.REQUESTS.amount:,} requests in {refusals.WINDOW_SECONDS} s, of
which {refusals.COMPUTATIONS.amount} may need a new answer.

An unknown parameter is refused, unless it starts with `_` to get past a cache. Percent-encode names, as in
`Ann%231234`. Times are in seconds, chances run from 0 to 1, and dates are in ISO 8601."""
# Any path that none of these has is a file of the report.
ROUTERS = (api.router, match.router, overlay.router, builder.router, pages.router, reference.router)
_ANSWERED_IN_JSON = ("/api/", "/frames/", "/healthz", "/openapi.json")
# The pages at these addresses have links that rest on the last slash.
_FOLDER = re.compile(r"/(leagues/[^/]+/)?")


def create_app(settings: SiteSettings, link: Link) -> FastAPI:
    app = FastAPI(
        title="seedrank",
        version=version("seedrank"),
        description=_DESCRIPTION,
        # Those pages would load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _refuse_as_routed, RequestValidationError: _refuse_as_invalid},
    )
    app.state.reads = reads = Reads(settings, link)
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/assets", StaticFiles(packages=[("seedrank.site.web", "assets"), ("seedrank.site.report", "assets")]))
    app.include_router(report_files.router)
    app.add_middleware(_Guard, limiter=reads.limiter)
    app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_headers=["*"], expose_headers=["ETag", "Retry-After"])
    return app


class _Guard:
    def __init__(self, app: ASGIApp, limiter: refusals.Limiter) -> None:
        self._app, self._limiter = app, limiter

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_as_typed(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"x-content-type-options", b"nosniff")]
            await send(message)

        try:
            self._limiter.charge(scope, refusals.REQUESTS)
            if len(scope["raw_path"]) + len(scope["query_string"]) > refusals.LONGEST_ADDRESS:
                raise RefusedError(414, f"An address may hold {refusals.LONGEST_ADDRESS:,} bytes.")
            if (path := scope["raw_path"].decode("latin-1")).endswith("/") and not _FOLDER.fullmatch(path):
                # Two slashes at the start would lead to another host.
                address = f"/{path.strip('/')}?{scope['query_string'].decode('latin-1')}".removesuffix("?")
                return await RedirectResponse(address, 308)(scope, receive, send_as_typed)
            # The server leaves out the body of a reply to HEAD.
            await self._app({**scope, "method": "GET"} if scope["method"] == "HEAD" else scope, receive, send_as_typed)
        except Exception as error:
            await _refusal(Request(scope), refusal_for(error))(scope, receive, send_as_typed)


def _refusal(request: Request, refusal: RefusedError) -> Response:
    reply: Reply | Page
    if request.scope["path"].startswith("/overlay/"):
        reply = overlay.overlay_page(request)
    elif request.scope["path"].startswith(_ANSWERED_IN_JSON) or refusal.status == 429:
        reply = Reply.of_json({"error": str(refusal), "close_names": refusal.close})
    else:
        reply = page("fault", status=refusal.status, message=str(refusal))
    response = replace(reply, status=refusal.status).to(request)
    if refusal.status in (429, 503):
        response.headers["Retry-After"] = str(refusals.WINDOW_SECONDS)
    return response


async def _refuse_as_routed(request: Request, error: HTTPException) -> Response:
    response = _refusal(request, RefusedError(error.status_code, f"{error.detail}."))
    response.headers.update(error.headers or {})
    return response


async def _refuse_as_invalid(request: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    return _refusal(request, RefusedError(422, f"{problem['loc'][1]}: {problem['msg']}."))
