import argparse
import os

# Threads that wait for work would count as CPU time, for us and the peers alike.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from benchmarks.datasets import RECIPES, TIMED
from benchmarks.speed import importing, interfaces, loading, refits, samplers

PARTS = {
    "samplers": samplers.beside_nutpie,
    "small": interfaces.on_192_races,
    "real-size": interfaces.at_real_size,
    "ten-times": refits.at_ten_times,
    "modes": refits.with_modes,
    "loading": loading.sync_and_import,
    "imports": importing.large_files,
}

parser = argparse.ArgumentParser(description="Measures seedrank beside its peers. All parts take some hours.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(PARTS)}")
parser.add_argument("--repeats", type=int, default=5)
parser.add_argument("--slow-repeats", type=int, default=5, help="of whatever takes minutes a run")
parser.add_argument("--files", nargs="+", choices=TIMED, default=TIMED)
parser.add_argument("--peer-draws", type=int, default=1000, help="in each of its chains, at first")
parser.add_argument("--peer-runs", type=int, default=3, help="the most that it gets")
parser.add_argument("--peer-seed", type=int, default=1, help="of its first run")
parser.add_argument("--recipes", nargs="+", choices=RECIPES, default=RECIPES)
arguments = parser.parse_args()
for part in arguments.parts or PARTS:
    PARTS[part](arguments)
