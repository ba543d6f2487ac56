"""The known answers for the public data sets."""

import datasets
import pandas as pd
import pytest

import novikoff as nk


def words(table, X, y):
    assert all(nk.verify(verdict.certificate, X, y) for verdict in table.values())
    return {key for key, verdict in table.items() if verdict.separable}


def frame(data, name, label, **options):
    table = pd.read_csv(data / "classic" / name, **options).dropna()
    return pd.get_dummies(table.drop(columns=label)), table[label]


@pytest.mark.parametrize(
    ("load", "expected"),
    [
        (lambda data: datasets.classic(data, "sonar.csv"), True),
        (lambda data: frame(data, "wdbc.data", 1, header=None, usecols=range(1, 32)), True),
        (lambda data: frame(data, "mushrooms.csv", "type"), True),
        (lambda data: datasets.packed(data, "leukemia_golub"), True),
        (lambda data: datasets.svmlight(data, "large/polarity.svm.gz"), True),
        (lambda data: datasets.classic(data, "ionosphere.csv"), False),
        (lambda data: frame(data, "spambase.data", pd.read_csv(data / "classic/spambase.data").columns[-1]), False),
        (lambda data: datasets.svmlight(data, "classic/heart_scale"), False),
        (lambda data: datasets.svmlight(data, "large/a9a.svm.gz"), False),
        (lambda data: datasets.packed(data, "skin_nonskin"), False),
        (lambda data: datasets.packed(data, "ijcnn1"), False),
        (datasets.mnist, False),
    ],
)
def test_verdict(data, load, expected):
    X, y = load(data)
    verdict = nk.check_separability(X, y)
    assert verdict.separable is expected
    assert nk.verify(verdict.certificate, X, y)


@pytest.mark.parametrize(
    ("load", "expected"),
    [
        (lambda data: datasets.classic(data, "iris.csv"), {"Iris-setosa"}),
        (lambda data: datasets.classic(data, "wine.csv"), {1, 2, 3}),
        (lambda data: frame(data, "penguins.csv", "species", usecols=[0, 2, 3, 4, 5]), {"Gentoo"}),
        (datasets.mnist, set()),
        (lambda data: datasets.mnist(data, "t10k"), {0, 1, 2, 3, 4, 6, 7}),
    ],
)
def test_each_against_the_rest(data, load, expected):
    X, y = load(data)
    assert words(nk.check_one_vs_rest(X, y), X, y) == expected


def test_mnist_pairs(data):
    X, y = datasets.mnist(data)
    table = nk.check_pairs(X, y)
    assert set(table) - words(table, X, y) == {(2, 3), (2, 8), (3, 5), (3, 8), (4, 9), (5, 8), (7, 9)}
