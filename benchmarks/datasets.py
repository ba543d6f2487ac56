"""The tables that benchmarks and tests run on: generated ones, and public ones read from a folder."""

import gzip
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import load_svmlight_file


def gaussian(n_rows, n_columns, flipped=0.0, seed=0):
    """Labels from a random plane, with a share of them flipped."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((n_rows, n_columns))
    y = (X @ random.standard_normal(n_columns) + 0.3 > 0) ^ (random.random(n_rows) < flipped)
    return X, y.astype(int)


def words(n_rows, n_columns, per_row, n_classes=2, flipped=0.05, seed=0):
    """Sparse rows in which a few columns are common and most are rare, as in text."""
    random = np.random.default_rng(seed)
    columns = (n_columns * random.random(n_rows * per_row) ** 3).astype(np.int32)
    indptr = np.arange(n_rows + 1, dtype=np.int32) * np.int32(per_row)
    X = sparse.csr_matrix((random.random(len(columns)), columns, indptr), shape=(n_rows, n_columns))
    X.sum_duplicates()
    y = (X @ random.standard_normal((n_columns, n_classes))).argmax(axis=1)
    return X, np.where(random.random(n_rows) < flipped, random.integers(n_classes, size=n_rows), y)


@cache
def mnist(folder, part="train"):
    def read(kind, header):
        with gzip.open(folder / "mnist" / f"{part}-{kind}-ubyte.gz") as file:
            return np.frombuffer(file.read(), np.uint8, offset=header)

    return read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8)


def mnist_pair(folder, first, second):
    X, y = mnist(folder)
    wanted = (y == first) | (y == second)
    return X[wanted], y[wanted]


def classic(folder, name):
    """A CSV file without a header, whose label is last."""
    table = pd.read_csv(folder / "classic" / name, header=None)
    return np.ascontiguousarray(table.iloc[:, :-1], dtype=float), table.iloc[:, -1].to_numpy()


def packed(folder, name):
    with np.load(folder / "large" / f"{name}.npz") as arrays:
        return arrays["X"], arrays["y"]


def svmlight(folder, name, **options):
    X, y = load_svmlight_file(folder / name, **options)
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    return X, y
