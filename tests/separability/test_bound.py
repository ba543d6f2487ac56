import dataclasses

import datasets
import numpy as np
import pytest
from oracles import AND, GATE, XOR
from sklearn.datasets import load_breast_cancer

import novikoff as nk


def test_and():
    bound = nk.mistake_bound(GATE, AND)
    assert 51 <= bound.bound < 51 + 1e-9
    assert bound.margin <= 17**-0.5 <= bound.margin_upper
    assert bound.normalised_margin == pytest.approx(51**-0.5)
    assert bound.direction == pytest.approx(np.array([2, 2, -3]) / 17**0.5)
    with pytest.raises(dataclasses.FrozenInstanceError):
        bound.margin = 1


def test_inseparable_rows_have_no_bound():
    bound = nk.mistake_bound(GATE, XOR)
    assert (bound.bound, bound.margin, bound.direction) == (np.inf, 0, None)
    assert "rows 0, 1, 2 and 3" in str(bound)


def test_breast_cancer():
    bound = nk.mistake_bound(*load_breast_cancer(return_X_y=True))
    assert (bound.radius, bound.margin) == pytest.approx((4974.697, 4.137073e-5), rel=1e-6)
    assert bound.margin <= bound.margin_upper <= bound.margin * (1 + 1e-6)


@pytest.mark.parametrize("offset", [0, 1e3, 1.7e9, 1e15])
def test_two_rows_against_the_closed_form(offset):
    """The nearest point lies on the segment between -(a, 1) and (a + 1, 1)."""
    bound = nk.mistake_bound([[offset + 1], [offset + 2]], [0, 1])
    assert bound.margin == pytest.approx(1 / np.hypot(2 * offset + 3, 2), rel=1e-6, abs=0)
    assert bound.margin <= bound.margin_upper <= bound.margin * (1 + 1e-6)


def test_the_direction_reaches_the_margin():
    X, y = datasets.gaussian(20_000, 12)
    bound = nk.mistake_bound(X, y)
    margins = (X @ bound.direction[:-1] + bound.direction[-1]) * (2 * y - 1)
    assert np.linalg.norm(bound.direction) == pytest.approx(1)
    assert bound.margin <= margins.min() <= bound.margin_upper <= bound.margin * (1 + 1e-6)
