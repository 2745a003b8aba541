"""The runner of walkthroughs must fail on a page that has gone out of date."""

import pytest

from tests.docs.walkthrough import follow, quotes

PRINTED = "As of 2026-05-02.\n\nRacer  Win   Median\n-----  ---  -------\nAnn    61%  0:55:12\nBo     39%  1:01:40\n"


@pytest.mark.parametrize(
    ("quoted", "exactly", "as_estimates"),
    [
        (PRINTED, True, True),
        ("...\nAnn 61% 0:55:12\n...", True, True),
        ("As of 2027-01-04.\n...", False, True),
        ("...\nBo 41% 1:02:10", False, True),
        ("...\nBo 49% 1:01:40", False, False),
        ("...\nBo 39% 1:11:40", False, False),
        ("...\nCy 39% 1:01:40", False, False),
        ("...\nAnn 61% 0:55:12", False, False),
        ("...\nBo 39% 1:01:40\n...\nAnn 61% 0:55:12\n...", False, False),
    ],
)
def test_only_estimates_may_differ_and_only_a_little(quoted, exactly, as_estimates):
    assert (quotes(quoted, PRINTED), quotes(quoted, PRINTED, estimates=True)) == (exactly, as_estimates)


def test_a_page_fails_on_wrong_output_or_a_command_that_nothing_runs(tmp_path):
    page, cat = tmp_path / "page.md", {"cat": lambda words: (tmp_path / words[1]).read_text()}
    steps = "```csv title=a.csv\nAnn\n```\n```sh\ncat a.csv > b.csv  # a copy\ncat \\\n  b.csv\n```\n```text\n{}\n```\n"
    page.write_text(steps.format("Ann"))
    follow(page, None, cat)
    with pytest.raises(AssertionError, match="nothing stands in for cat"):
        follow(page, None)
    page.write_text(steps.format("Bo"))
    with pytest.raises(AssertionError, match="but the commands printed\nAnn"):
        follow(page, None, cat)
