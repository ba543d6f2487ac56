"""The exact value of every cell. A float stands for the decimal that Python prints for it."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction

import numpy as np
lazy from flint import fmpz_mat

EPSILON = 2.0**-52  # Twice the relative error of one rounding, or of a float against its decimal.
TINY = 2.0**-1070  # More than the absolute error of either, where it underflows.


def ratio(cell: float | np.floating | np.bool_ | Fraction | Decimal) -> tuple[int, int]:
    if isinstance(cell, float | np.floating):
        return Decimal(repr(float(cell))).as_integer_ratio()
    return (int(cell), 1) if isinstance(cell, numbers.Integral | np.bool_) else cell.as_integer_ratio()


def over_one_denominator(cells: np.ndarray) -> tuple[np.ndarray, int]:
    """Python integers of the same shape, and the denominator that they share."""
    ratios = [ratio(cell) for cell in cells.ravel().tolist()]
    denominator = math.lcm(*{below for _, below in ratios})
    integers = np.array([above * (denominator // below) for above, below in ratios], dtype=object)
    return integers.reshape(cells.shape), denominator


def integers(cells: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """Whole numbers, and one denominator per column. They are int64 if all fit, and else Python integers."""
    if cells.dtype.kind in "iu":
        return cells.astype(object if cells.dtype == np.uint64 else np.int64), [1] * cells.shape[1]
    whole, denominators = np.zeros(cells.shape, np.int64), np.ones(cells.shape[1], object)
    waiting = np.arange(cells.shape[1])
    for digits in range(0 if cells.dtype == object else 16):
        if len(waiting) == 0:
            break
        # A decimal of at most 15 digits that rounds to a float is the one that Python prints for it.
        part = cells[:, waiting].astype(np.float64, copy=False)
        scaled = np.rint(np.clip(part, -1e15, 1e15) * 10.0**digits)
        short = np.abs(scaled).max(axis=0, initial=0) < 1e15
        done = short & (scaled / 10.0**digits == part).all(axis=0)
        whole[:, waiting[done]], denominators[waiting[done]] = scaled[:, done], 10**digits
        waiting = waiting[~done]
    if len(waiting):
        whole = whole.astype(object)
    for column in waiting:
        own = cells[:, column]  # A scaled dummy has long decimals, but only two of them.
        values, places = (own, slice(None)) if own.dtype == object else np.unique(own, return_inverse=True)
        found, denominators[column] = over_one_denominator(values)
        whole[:, column] = found[places]
    return whole, denominators.tolist()


def product(cells: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, int]:
    """cells @ weights for whole weights, exactly: whole numbers and their denominator."""
    whole, denominators = integers(cells)
    common = math.lcm(*denominators)
    weights = weights * np.array([common // below for below in denominators], dtype=object)[:, None]
    if whole.dtype != object and whole.size:
        largest = max(int(whole.max()), -int(whole.min()), 1)
        if largest * np.abs(weights).sum(axis=0).max(initial=0) < 2**52:  # Then floats round nothing.
            return (whole.astype(np.float64) @ weights.astype(np.float64)).astype(np.int64), common
    return whole.astype(object) @ weights, common


def as_flint(whole: np.ndarray) -> fmpz_mat:
    return fmpz_mat(*whole.shape, whole.ravel().tolist())


def from_flint(matrix: fmpz_mat) -> np.ndarray:
    entries = np.array(list(map(int, matrix.entries())), dtype=object)
    return entries.reshape(matrix.nrows(), matrix.ncols())


def lowest_terms(whole: np.ndarray) -> np.ndarray:
    return whole // (math.gcd(*whole.ravel().tolist()) or 1)


def null_space(whole: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The earliest independent columns, and for each other column a whole vector v with whole @ v = 0."""
    reduced, scale, rank = as_flint(whole).rref()
    pivots: list[int] = []
    for row in range(rank):
        first = pivots[-1] + 1 if pivots else 0
        pivots.append(next(column for column in range(first, whole.shape[1]) if reduced[row, column] != 0))
    free = sorted(set(range(whole.shape[1])) - set(pivots))
    basis, sign = np.zeros((len(free), whole.shape[1]), object), 1 if scale > 0 else -1
    for vector, column in zip(basis, free, strict=True):
        vector[pivots] = [-sign * int(reduced[row, column]) for row in range(rank)]
        vector[column] = sign * int(scale)
        vector[:] = lowest_terms(vector)
    return pivots, basis


def float_below(value: Fraction) -> float:
    """The largest float that is not above the value."""
    largest = Fraction(np.finfo(float).max)
    if value < -largest:
        return -math.inf
    nearest = float(min(value, largest))
    return nearest if nearest <= value else math.nextafter(nearest, -math.inf)


def float_above(value: Fraction) -> float:
    return -float_below(-value)


def root_bounds(square: Fraction) -> tuple[Fraction, Fraction]:
    """Fractions on either side of the square root, and equal to it if it is a fraction."""
    scaled = square.numerator * square.denominator << 128
    root, denominator = math.isqrt(scaled), square.denominator << 64
    return Fraction(root, denominator), Fraction(root + (root * root < scaled), denominator)
