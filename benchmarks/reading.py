"""Reading files, against the libraries that only parse them."""

import subprocess
import sys
import tempfile
from pathlib import Path

import datasets
import numpy as np
import polars as pl
from harness import Comparison, check, target, timed
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import novikoff as nk

_PEAK = """import sys, novikoff as nk
nk.read_table(sys.argv[1])
print(next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))"""


def files(folder):
    with tempfile.TemporaryDirectory() as scratch:
        X, y = datasets.gaussian(1_000_000, 20)
        frame, large, small = pl.DataFrame(X.round(6)).with_columns(y=y), Path(scratch, "a"), Path(scratch, "b")
        frame.write_csv(large)
        frame.head(100_000).write_csv(small)
        table = Comparison("Reading CSV, against Polars")
        (ours, found), (theirs, _) = timed(lambda: nk.read_table(large), 6), timed(lambda: pl.read_csv(large), 6)
        check(np.array_equal(found.X.to_numpy(), X.round(6)), "the CSV file was misread")
        table.add("1,000,000 x 20", ours, theirs)
        table.finish(least=1 / 1.5)
        target("Time for ten times the rows", ours / timed(lambda: nk.read_table(small))[0], at_most=12)
        peaks = [int(subprocess.check_output([sys.executable, "-c", _PEAK, path])) for path in (large, small)]
        target("Memory for ten times the rows", peaks[0] / peaks[1], at_most=12)
        table = Comparison("Reading svmlight, against load_svmlight_file")
        dump_svmlight_file(*datasets.words(100_000, 20_000, 40), str(large))
        real = [folder / "large" / name for name in ("a9a.svm.gz", "polarity.svm.gz")] if folder else []
        for path in [large, *real]:
            (ours, found), (theirs, peer) = timed(lambda: nk.read_table(path)), timed(lambda: load_svmlight_file(path))
            check((peer[0] != found.X).nnz == 0, "the svmlight file was misread")
            table.add("100,000 x 20,000" if path == large else path.name, ours, theirs)
        table.finish(mean=3)
