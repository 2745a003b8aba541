import numpy as np
import pytest

from benchmarks.shapes import fits_of_shapes

pytestmark = pytest.mark.slow


def test_leagues_of_any_shape_publish():
    for shape, findings in fits_of_shapes(leagues=8, most_races=25, most_entries=250):
        assert findings.tables, (shape, findings.rejection)
        # A league's only established racer is its zero.
        sure = [
            row["skill"] for row in findings.tables["skills"] if not row["skill_q05"] < row["skill"] < row["skill_q95"]
        ]
        assert sure in ([], [0]), shape
        assert all(0 < row["typical_seconds"] < np.inf for row in findings.tables["profiles"]), shape
        assert all(0 < row["spread"] < 3 for row in findings.tables["profiles"]), shape
