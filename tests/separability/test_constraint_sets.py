"""The solver and the checker need only the protocol: here, every ordered pair of items, which is never listed."""

from itertools import combinations

import numpy as np
import pytest
from oracles import in_cone

from novikoff.data.constraint_set import Worst
from novikoff.data.constraints import Constraints, Question, ids_of, rows_of
from novikoff.proof.certificate import store_ids, store_numbers
from novikoff.proof.refutation import Refuted
from novikoff.proof.verdicts import check_separator, check_witness
from novikoff.separability.budget import Budget
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import Witness
from novikoff.separability.solver import solve


class Ranking:
    """Each item must score more than every earlier one. The pair (i, j) is the row i n + j."""

    question = Question((0, 1), False)

    def __init__(self, items):
        self.items, self.n_columns, self.n_constraints = items, items.shape[1], len(items) * (len(items) - 1) // 2

    def fetch(self, ids):
        later, earlier = np.divmod(rows_of(ids := np.unique(ids)), len(self.items))
        own = np.ones(len(ids), np.int64)
        return Constraints(ids, own, 1 - own, self.items[later] - self.items[earlier]).take(later > earlier)

    def sample(self, count):
        return self.fetch(ids_of(np.arange(1, len(self.items))[:count] * len(self.items), 0))

    def worst(self, plane, level, count):
        """All pairs are in order exactly if neighbours are."""
        later = np.arange(1, len(self.items))
        pairs = self.fetch(ids_of(later * len(self.items) + later - 1, 0))
        failing = pairs.take(plane.signs(pairs, level) <= 0).take(np.s_[:count])
        return Worst(failing, plane.enclose(failing)[0], len(failing.ids) > 0, level)


def checked(ranking):
    found = solve(ranking, Goal.ANY_PLANE, Budget(1e12))
    if isinstance(found, Witness):
        check_witness({"witness": store_ids(found.constraints.ids) | {"weights": found.weights.tolist()}}, ranking)
        return False
    check_separator({"weights": store_numbers(found.plane.weights)}, ranking)
    with pytest.raises(Refuted, match="fails on row"):
        check_separator({"weights": store_numbers(-found.plane.weights)}, ranking)
    return True


def test_small_rankings_against_an_exact_oracle():
    random, answers = np.random.default_rng(0), []
    for _ in range(40):
        items = random.integers(5, size=(5, 3))
        pairs = [[*(later - earlier).tolist(), 1] for earlier, later in combinations(items, 2)]
        answers.append(checked(Ranking(items)))
        assert answers[-1] == (not in_cone(pairs, [0, 0, 0, 1]))
    assert 5 < sum(answers) < 35


def test_two_hundred_million_pairs():
    items = np.random.default_rng(0).integers(10**6, size=(20_000, 4))
    items = items[np.unique(items @ [3, -1, 2, 5], return_index=True)[1]]
    assert checked(Ranking(items))
    assert not checked(Ranking(items[[5000, *range(1, 5000), 0, *range(5001, len(items))]]))
