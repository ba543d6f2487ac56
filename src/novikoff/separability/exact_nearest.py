"""The active set in exact arithmetic, for the few rows on which floating point cannot decide."""

import math
from fractions import Fraction

import numpy as np

from novikoff.data import exact
from novikoff.separability.budget import Budget


def nearest_combination_exactly(
    rows: np.ndarray, target: np.ndarray, start: list[int], budget: Budget
) -> tuple[dict[int, Fraction], np.ndarray]:
    """The positive weights of the combination nearest to the target, and a whole multiple of the residual.

    Rows and target are Python integers. `start` is a guess at the rows that the combination needs.
    """
    all_rows, wanted = exact.as_flint(rows), exact.as_flint(target[:, None])
    words = 1 + int(np.abs(rows).max(initial=0)).bit_length() / 32
    bits = np.array([int(size).bit_length() for size in np.abs(rows).max(axis=1, initial=0)])

    def least_squares(kept: list[int]) -> tuple[list[Fraction], np.ndarray]:
        budget.spend((len(kept) ** 2 * words + len(rows)) * 50 * (len(kept) + 1) * words, "Exact arithmetic")
        if not kept:
            return [], target
        basis = exact.as_flint(rows[kept])
        above, below = (basis * basis.transpose()).solve(basis * wanted).numer_denom()
        residual = exact.from_flint(wanted * below - basis.transpose() * above)[:, 0]
        return [Fraction(int(weight), int(below)) for weight in above.entries()], residual

    kept = [start[place] for place in exact.null_space(rows[start].T)[0]] if start else []
    duals, residual = least_squares(kept)
    while any(weight <= 0 for weight in duals):
        kept = [row for row, weight in zip(kept, duals, strict=True) if weight > 0]
        duals, residual = least_squares(kept)
    while True:
        gains = (all_rows * exact.as_flint(residual[:, None])).entries()
        mistakes = [row for row, gain in enumerate(gains) if gain > 0]
        if not mistakes:
            return dict(zip(kept, duals, strict=True)), exact.lowest_terms(residual)
        kept.append(max(mistakes, key=lambda row: math.log2(int(gains[row])) - bits[row]))
        duals.append(Fraction(0))
        trial, residual = least_squares(kept)
        while any(weight <= 0 for weight in trial):
            share = min(old / (old - new) for old, new in zip(duals, trial, strict=True) if new <= 0)
            duals = [old + share * (new - old) for old, new in zip(duals, trial, strict=True)]
            kept = [row for row, weight in zip(kept, duals, strict=True) if weight > 0]
            duals = [weight for weight in duals if weight > 0]
            trial, residual = least_squares(kept)
        duals = trial
