"""Serves the report's folder: only the files that seedrank wrote there, and none that may show a withheld name."""

import asyncio
import json
import mimetypes
import time
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from seedrank.site.report.frames import CONTENTS_FOLDER, Content
from seedrank.site.report.site import framed
from seedrank.site.web.reads import Reads, reads_of
from seedrank.site.web.refusals import SITE_DOWN, RefusedError
from seedrank.site.web.replies import HTML, Reply
from seedrank.site.web.written import Written, written

router = APIRouter(include_in_schema=False)

_WAIT_SECONDS = 10.0
_REWRITING = "The report is being written again. It will be back in a moment."
_NO_PAGE = "There is no such page."


@router.get("/{name:path}")
async def report_file(request: Request, name: str) -> Response:
    reads = reads_of(request)
    if name.startswith("api/"):
        raise RefusedError(404, "The API has no such path. /api and /openapi.json list those that it has.")
    folder = reads.settings.report_dir
    report, notice = await _safe_report(reads, folder)
    name += "index.html" if not name or name.endswith("/") else ""
    if not report.names:
        raise RefusedError(503, "There is no report yet, since no league has a fit. The first may take some minutes.")
    for ending, file in (("/", "/index.html"), (".html", ".html")):
        if name + file in report.names:
            return RedirectResponse(request.url.replace(scheme="", netloc="", path=f"/{name}{ending}"))
    if name not in report.names or name.startswith("."):
        raise RefusedError(404, _NO_PAGE)
    key = ("file", report.edition, name, notice)
    return (await reads.cached(request, key, lambda: _read(folder, report, name, notice), reads.files)).to(request)


async def _safe_report(reads: Reads, folder: Path) -> tuple[Written, str | None]:
    """Wait for a report that leaves out all that is withheld now. Return it, and what is down."""
    deadline, wanted = time.monotonic() + _WAIT_SECONDS, set[str]()
    while True:
        try:
            wanted.add((await reads.checksums()).withheld)
            notice = SITE_DOWN if reads.link.state and False in reads.link.state.reachable.values() else None
        except RefusedError as refusal:
            # Nobody can be hidden while the database is down, so the last look at it still holds.
            if not reads.link.withheld:
                raise
            wanted.add(reads.link.withheld)
            notice = str(refusal)
        report = written(folder)
        if not report.edition or report.edition.withheld in wanted:
            return report, notice
        if time.monotonic() > deadline:
            raise RefusedError(503, _REWRITING)
        await asyncio.sleep(0.05)


def _read(folder: Path, report: Written, name: str, notice: str | None) -> Reply:
    """Frame a page's stored content. A report that `seedrank report` wrote has none, and is served as it stands."""
    try:
        if (stored := f"{CONTENTS_FOLDER}{name}.json") in report.names:
            content = Content(*json.loads((folder / stored).read_bytes()))
            return Reply.of(framed(content, report.menus, is_served=True, notice=notice), HTML)
        media_type = HTML if name.endswith(".html") else mimetypes.guess_type(name)[0]
        return Reply.of((folder / name).read_bytes(), media_type or "application/octet-stream")
    except FileNotFoundError:
        raise RefusedError(404, _NO_PAGE) from None
