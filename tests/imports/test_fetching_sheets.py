"""What a sheet's host answers when the sheet is not published."""

import pytest

from seedrank.core.errors import SiteError
from seedrank.imports.files.sheet import fetch_sheet
from seedrank.service.demo.server import serving
from tests.sites import send


@pytest.mark.parametrize(
    "answer",
    [
        *(lambda request, status=status: send(request, status) for status in (400, 401, 403, 404, 410)),
        lambda request: send(request, 302, Location=f"http://localhost:{request.server.server_port}/sign-in"),
        lambda request: send(request, 200, b"<!DOCTYPE html><p>Sign in"),
    ],
)
def test_a_sheet_that_is_not_published_gets_advice_without_its_address(answer):
    with serving(answer) as url, pytest.raises(SiteError, match="File, Share, Publish to web") as refused:
        fetch_sheet(f"{url}/s3cret")
    assert not [word for word in ("s3cret", "127.0.0.1", "localhost") if word in str(refused.value)]
