import numpy as np
import pytest

from seedrank.model.sampling import chain_files


@pytest.mark.parametrize("bytes_per_block", [2, 100, 2**22])
def test_every_draw_is_read_in_order_whatever_the_blocks(tmp_path, monkeypatch, bytes_per_block):
    monkeypatch.setattr(chain_files, "_BYTES_PER_BLOCK", bytes_per_block)
    values = np.random.default_rng(0).lognormal(0, 9, (3, 20, 5)) * [1, -1, 1, -1, 1]
    values[0, 0], values[2, -1] = [np.nan, np.inf, -np.inf, 0, 31], [1e-60, 1, 2, 3, np.nan]
    files = [tmp_path / f"{chain}.csv" for chain in range(3)]
    for file, chain in zip(files, values, strict=True):
        rows = "".join(",".join(f"{value:.6g}" for value in row) + "\n" for row in chain).replace("nan", "-nan", 1)
        file.write_text(f"# settings\nlp__,x.1,x.2,x.3,y\n# Adaptation terminated\n# 1, 1\n{rows}# \n#  Elapsed\n")
    found = chain_files.read_chains(files, {"lp__": slice(0, 1), "x": slice(1, 4), "y": slice(4, 5)}, 20)
    np.testing.assert_allclose(np.concatenate(list(found.values()), axis=2), values.astype(np.float32), rtol=1e-5)
