import numpy as np
import pytest

from seedrank.model.sampling.chain_files import ChainReader

HEADER = "# settings\nlp__,x.1,x.2,x.3,y\n# Adaptation terminated\n# 1, 1\n"


def test_every_draw_is_read_in_order(tmp_path):
    values = np.random.default_rng(0).lognormal(0, 9, (3, 20, 5)) * [1, -1, 1, -1, 1]
    values[0, 0], values[2, -1] = [np.nan, np.inf, -np.inf, 0, 31], [1e-60, 1, 2, 3, np.nan]
    reader, file = ChainReader(3, 20, np.float32), tmp_path / "chain.csv"
    for chain in (2, 0, 1):
        rows = "".join(",".join(f"{value:.6g}" for value in row) + "\n" for row in values[chain])
        file.write_text(HEADER + rows.replace("nan", "-nan", 1) + "# \n#  Elapsed\n")
        reader.read(chain, file)
    assert {name: value.shape[2] for name, value in reader.variables.items()} == {"lp__": 1, "x": 3, "y": 1}
    found = np.concatenate(list(reader.variables.values()), axis=2)
    np.testing.assert_allclose(found, values.astype(np.float32), rtol=1e-5)


@pytest.mark.parametrize("text", ["", HEADER, HEADER + "1,2,3,4,5\n", HEADER + "1,2,3,4,5\n1,2,3,4,0.5"])
def test_a_file_that_a_full_disk_cut_short_is_refused(tmp_path, text):
    (file := tmp_path / "chain.csv").write_text(text)
    with pytest.raises(ValueError, match="cut short"):
        ChainReader(1, 2, np.float32).read(0, file)
