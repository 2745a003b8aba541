"""Serves the report's folder: only the files that seedrank wrote there, and none that may show a withheld name."""

import asyncio
import mimetypes
import re
import time
from functools import lru_cache
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from seedrank.site.report.folder import MANIFEST, Edition, written_edition, written_names
from seedrank.site.web.reads import Reads, reads_of
from seedrank.site.web.refusals import SITE_DOWN, RefusedError
from seedrank.site.web.replies import HTML, Reply

router = APIRouter(include_in_schema=False)

_WAIT_SECONDS = 10.0
_REWRITING = "The report is being written again. It will be back in a moment."
# The folder may be published elsewhere too, so what needs a service is added on the way out.
_MENU = b'<a href="/live">Live</a> <a href="/overlay">Overlay</a></nav>'
_ANY_FIELD = rb'\g<0> <a href="match.html?racer=">Or a field of any size</a>'
_NOTICE = Markup('<main><p class="empty caution" role="status">{}</p>')


@router.get("/{name:path}")
async def report_file(request: Request, name: str) -> Response:
    reads = reads_of(request)
    if name.startswith("api/"):
        raise RefusedError(404, "The API has no such path. /openapi.json lists those that it has.")
    folder = reads.settings.report_dir
    edition, names, notice = await _safe_edition(reads, folder)
    name += "index.html" if not name or name.endswith("/") else ""
    if not names:
        raise RefusedError(503, "There is no report yet, since no league has a fit. The first may take some minutes.")
    if f"{name}/index.html" in names:
        return RedirectResponse(f"/{name}/")
    if name not in names:
        raise RefusedError(404, "There is no such page.")
    key = ("file", edition, name, notice)
    return (await reads.cached(request, key, lambda: _read(folder, name, notice), reads.files)).to(request)


async def _safe_edition(reads: Reads, folder: Path) -> tuple[Edition | None, frozenset[str], str | None]:
    """Wait for a report that leaves out all that is withheld now. Return it, its files, and what is down."""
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
        try:
            written = (folder / MANIFEST).stat()
        except FileNotFoundError:
            return None, frozenset(), notice
        edition, names = _manifest(folder, (written.st_ino, written.st_mtime_ns))
        if edition and edition.withheld in wanted:
            return edition, names, notice
        if time.monotonic() > deadline:
            raise RefusedError(503, _REWRITING)
        await asyncio.sleep(0.05)


@lru_cache(1)
def _manifest(folder: Path, version: object) -> tuple[Edition | None, frozenset[str]]:
    return written_edition(folder), frozenset(written_names(folder))


def _read(folder: Path, name: str, notice: str | None) -> Reply:
    try:
        content = (folder / name).read_bytes()
    except FileNotFoundError:
        raise RefusedError(404, "There is no such page.") from None
    if not name.endswith(".html"):
        return Reply.of(content, mimetypes.guess_type(name)[0] or "application/octet-stream")
    content = content.replace(b"</nav>", _MENU, 1)
    if name.endswith("/match.html"):
        content = re.sub(rb'<p class="lead">.*?(?=</p>)', _ANY_FIELD, content, count=1, flags=re.DOTALL)
    return Reply.of(content.replace(b"<main>", _NOTICE.format(notice).encode(), 1) if notice else content, HTML)
