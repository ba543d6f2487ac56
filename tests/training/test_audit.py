import datasets
import numpy as np
import pytest
from oracles import AND, GATE, XOR, csr, textbook

import novikoff as nk
from novikoff.training import learner


def test_the_trace_of_and_against_the_textbook_loop():
    found = nk.audit(GATE, AND)
    assert (found.holds, found.n_updates, len(found.trace)) == (True, 18, 18)
    for step in found.trace.to_dicts():
        w = np.array(textbook(GATE, AND, ([0, 1, 2, 3] * 9)[: 4 * step["pass"] + step["row"] - 3])[0])
        z = np.r_[GATE[step["row"]], 1] * (2 * AND[step["row"]] - 1)
        assert (step["w_dot_w"], step["score"]) == pytest.approx((w @ w / 3, (w - z) @ z / 3))
        assert step["w_dot_w_star"] == pytest.approx(w @ [2, 2, -3] / 51**0.5)
        assert np.cos(np.radians(step["angle_after"])) == pytest.approx(w @ z / np.sqrt(w @ w * (z @ z)))


@pytest.mark.parametrize("shuffle", [False, True, "replace"])
@pytest.mark.parametrize("form", [np.asarray, csr])
def test_it_holds_on_the_run_that_fit_makes(shuffle, form):
    X = np.random.default_rng(0).normal(size=(60, 17))
    for y in X[:, 0] > 0.2, X[:, :3].argmax(axis=1):
        found = nk.audit(form(X), y, shuffle=shuffle)
        assert found.holds
        assert found.n_updates == nk.Perceptron(max_iter=10**5, shuffle=shuffle).fit(X, y).n_updates_


def test_sonar_is_checked_whole_and_stored_in_part(data):
    found = nk.audit(*datasets.classic(data, "sonar.csv"))
    assert (found.holds, found.n_updates, found.trace["update"][-1]) == (True, 2_729_231, 2_729_231)
    assert len(found.trace) < 2300


def test_a_wrong_w_star_fails_the_first_step():
    found = nk.audit(GATE, AND, direction=[1, -1, 0])
    assert (found.holds, found.failed_step, found.failed_update) == (False, "w·w* rises by at least γ", 1)
    assert nk.audit(GATE, AND, direction=[2, 3, -4]).holds
    assert nk.audit(GATE, AND, direction=[2, 2, -3], margin=0.25).holds is False


@pytest.mark.parametrize(
    ("change", "step"),
    [
        ({"margin": 5.0}, "w·w rises by at most 1"),
        ({"rates": -np.ones(1)}, "w·w* rises"),
        ({"x0": 0.5}, "The audit fails"),
    ],
    ids=["updates on right rows", "subtracts", "halves the bias"],
)
def test_a_wrong_rule_fails_and_the_step_is_named(monkeypatch, change, step):
    real = learner.sweep
    monkeypatch.setattr(learner, "sweep", lambda chunk, rule, *rest: real(chunk, rule._replace(**change), *rest))
    found = nk.audit(GATE, AND)
    assert found.holds is False
    assert step in str(found)


def test_cycles():
    found = nk.audit(GATE, XOR)
    assert (found.holds, found.cycle.n_updates, found.cycle.rows.tolist()) == (None, 4, [0, 1, 2, 3])
    X, y = np.random.default_rng(1).integers(5, size=(12, 2)), np.arange(12) % 2
    found = nk.audit(X, y)
    ends = [textbook(X, y, [*range(12)] * (len(found.mistakes) + more)) for more in range(found.cycle.n_passes + 1)]
    assert [w == found.cycle.weights.tolist() for w, _ in ends] == [True, *[False] * (len(ends) - 2), True]
    assert ends[-1][1] - ends[0][1] == found.cycle.n_updates
