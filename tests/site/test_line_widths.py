"""Templates, style sheets and scripts stay narrow enough to read and to review."""

from pathlib import Path

import pytest

import seedrank.site

ROOT = Path(seedrank.site.__file__).parent
# Other people's code is in assets/vendor, which these patterns do not reach.
FILES = sorted([*ROOT.glob("*/templates/*.html"), *ROOT.glob("*/assets/*.*")])
WIDEST = 140


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(ROOT)))
def test_no_line_is_too_long(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    assert [number for number, line in enumerate(lines, 1) if len(line) > WIDEST] == []
