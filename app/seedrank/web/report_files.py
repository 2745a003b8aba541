"""Serves the report's folder: only the files that seedrank wrote there, and none that may show a withheld name."""

import mimetypes
import re
from functools import lru_cache
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from seedrank.report.folder import MANIFEST, written_names
from seedrank.web.faults import SITE_DOWN, RefusedError
from seedrank.web.reads import Reads, reads_of
from seedrank.web.replies import HTML, Reply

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
    notice = await _wait_until_safe(reads)
    assert reads.context.settings.report_dir
    folder = reads.context.settings.report_dir.expanduser()
    name += "index.html" if not name or name.endswith("/") else ""
    try:
        written = (folder / MANIFEST).stat()
        edition = (written.st_ino, written.st_mtime_ns)
        names = _names(folder, edition)
    except FileNotFoundError:
        names = frozenset()
    if not names:
        raise RefusedError(503, "There is no report yet, since no league has a fit. The first may take some minutes.")
    if f"{name}/index.html" in names:
        return RedirectResponse(f"/{name}/")
    if name not in names:
        raise RefusedError(404, "There is no such page.")
    key = ("file", edition, name, notice)
    return (await reads.cached(request, key, lambda: _read(folder, name, notice), reads.files)).to(request)


async def _wait_until_safe(reads: Reads) -> str | None:
    """What is down, if anything. Nobody can be hidden while the database is, so the last look at it still holds."""
    try:
        withheld = (await reads.marks()).withheld
    except RefusedError as refusal:
        if not (bulletin := reads.link.bulletin) or reads.link.withheld not in (None, bulletin.report_withheld):
            raise
        return str(refusal)
    current = await reads.bulletin(
        lambda each: each.report_withheld in (withheld, reads.link.withheld), _WAIT_SECONDS, _REWRITING
    )
    return SITE_DOWN if False in current.reachable.values() else None


@lru_cache(1)
def _names(folder: Path, edition: object) -> frozenset[str]:
    return frozenset(written_names(folder))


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
