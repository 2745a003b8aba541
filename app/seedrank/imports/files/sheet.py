"""Fetches a published spreadsheet. Whoever has its address can read it, so no message holds any part of that."""

import httpx

from seedrank.core.errors import SiteError
from seedrank.core.http import PausedError, SiteClient

_ITS_HOST = "the sheet's host"
_PUBLISH = "Publish the sheet as CSV (in Google Sheets: File, Share, Publish to web), and give that link."
# Hosts answer with one of these for a sheet that is private, was never published, or is published no longer.
_NOT_PUBLISHED = (400, 401, 403, 404, 410)


class _SheetClient(SiteClient):
    def __init__(self, url: httpx.URL) -> None:
        super().__init__(f"{url.scheme}://{url.netloc.decode()}", 0)
        self.host = _ITS_HOST

    def _redirected(self, request: httpx.Request) -> httpx.Request:
        if serves_google_sheet(self._client.base_url, request.url):
            return request
        try:
            return super()._redirected(request)
        except SiteError as error:
            raise SiteError(f"{error} A private sheet leads to a sign-in page. {_PUBLISH}") from None

    def _check_status(self, response: httpx.Response) -> None:
        try:
            super()._check_status(response)
        except SiteError as error:
            if response.status_code in _NOT_PUBLISHED:
                raise SiteError(f"{error} The sheet may not be published. {_PUBLISH}") from None
            raise


def serves_google_sheet(asked: httpx.URL, target: httpx.URL) -> bool:
    """Tell whether a redirect leads from Google Sheets to one of the content hosts that answer for it."""
    is_content_host = target.host.endswith(".googleusercontent.com") and not target.port
    return asked.host == "docs.google.com" and target.scheme == "https" and is_content_host


def fetch_sheet(address: str) -> bytes:
    """Download a sheet, within the limits of size and time that hold for any reply. Raise SiteError on failure."""
    try:
        url = httpx.URL(address)
        with _SheetClient(url) as site:
            content = site.get(address, bytes)
    except (httpx.InvalidURL, UnicodeError):
        raise SiteError("Its url is not an address.") from None
    except PausedError:
        raise
    except SiteError as error:
        # A failed certificate check names the host.
        message = str(error).replace(url.host, _ITS_HOST)
        raise SiteError(message[0].upper() + message[1:]) from None
    if content.lstrip()[:20].lower().startswith((b"<!doctype", b"<html")):
        raise SiteError(f"Its url gives a web page. {_PUBLISH}")
    return content
