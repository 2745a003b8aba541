import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.datasets import SHARED
from seedrank.core.errors import SiteError
from seedrank.core.records import HEADLINE, PROGRESSION_DETAILS, Seed
from seedrank.core.seed_links import seed_links
from seedrank.leagues.config import parse_config
from seedrank.leagues.league import BUILT_IN
from seedrank.leagues.rules import objection
from seedrank.scrape.sites.maprando import parse_seed
from seedrank.service.demo.pages import seed_html
from tests.factories import needs_shared, room, seed

PAGES = SHARED / "maprando" / "pages"
EXPECTED = json.loads((PAGES / "expected.json").read_text()) if SHARED.exists() else {}
LITERAL = parse_config('[leagues.literal]\ncategory = "smr"\nskill = "Hard"\nprogression = "Tricky"', "test").named[0]


@needs_shared
@pytest.mark.parametrize("file", EXPECTED)
def test_every_era_parses_to_its_values_and_is_selected_rightly(file):
    expected, page = EXPECTED[file], (PAGES / file).read_bytes()
    if expected["http_status"] != 200:
        with pytest.raises(SiteError):
            parse_seed("s", page)
        return
    parsed = parse_seed("s", page)
    rows = {label: ", ".join(value) if isinstance(value, list) else value for label, value in expected["rows"].items()}
    for section, values in ((HEADLINE, rows), (PROGRESSION_DETAILS, expected["progression_details"])):
        assert {label: value for (within, label), value in parsed.settings.items() if within == section} == values
    assert parsed.version == f"{expected['version']}{' (DEV)' * expected['dev']}"
    for league, kept in ((BUILT_IN, "default_filter_keeps"), (LITERAL, "literal_hard_tricky")):
        assert (objection(league, room(seeds=("s",)), {"s": parsed}) is None) == expected[kept]


words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12)


@given(st.dictionaries(st.tuples(st.sampled_from([HEADLINE, "Door details"]), words), words, max_size=8))
def test_any_rows_survive_a_page(rows):
    written = Seed("s", "113", rows | dict(seed().settings))
    assert parse_seed("s", seed_html(written).encode()) == written


@given(st.data())
def test_a_damaged_page_gives_a_seed_with_its_rows_or_a_site_error(data):
    page = seed_html(seed()).encode()
    start = data.draw(st.integers(0, len(page)))
    damaged = page[:start] + data.draw(st.binary(max_size=20)) + page[start + data.draw(st.integers(0, 200)) :]
    try:
        parsed = parse_seed("s", damaged)
    except SiteError:
        return
    assert parsed.settings[HEADLINE, "Skill assumption"]
    assert "\0" not in "".join(parsed.settings.values())


@pytest.mark.parametrize("label", ["Version", "Skill assumption", "Item progression"])
def test_a_page_without_an_expected_row_is_a_failure(label):
    page = seed_html(seed()).replace(f"{label}:", "Something else:")
    with pytest.raises(SiteError, match=label):
        parse_seed("s", page.encode())


def test_the_earliest_layout_is_read_too():
    page = seed_html(seed()).replace("col-5", "col-3").replace("col-7", "col-9")
    assert parse_seed("s", page.encode()) == seed()


def test_deep_nesting_is_refused():
    with pytest.raises(SiteError, match="nested"):
        parse_seed("s", b"<div>" * 50_000 + b"</div>" * 50_000)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("s5 preset | https://maprando.com/seed/aB3dE6gH9/ | YARD YARD", ("aB3dE6gH9",)),
        ("<https://dev.maprando.com/seed/-a_b/> and maprando.com/seed/-a_b.", ("-a_b",)),
        ("old:http://www.MapRando.com/seed/one\nhttps://maprando.com/seed/two/", ("one", "two")),
        ("https://maprando.com.example.org/seed/a/ https://example.org/maprando.com/seed/b/", ()),
        ("https://notmaprando.com/seed/a/ https://evil.maprando.com/seed/b/", ()),
    ],
)
def test_links(text, names):
    assert seed_links(text) == names


@given(st.text(max_size=20), st.from_regex(r"[A-Za-z0-9_-]{9,22}", fullmatch=True), st.text(max_size=20))
def test_a_link_is_found_in_any_text(before, name, after):
    assert name in seed_links(f"{before} https://maprando.com/seed/{name}/{after}")
