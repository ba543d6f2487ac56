"""Threads change the time, and nothing else."""

import multiprocessing
import threading

import datasets
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import novikoff as nk
from novikoff.loops import threads
from novikoff.loops.threads import limited_to, shared


def threads_used():
    return len(shared(lambda first, stop: first, 100, 10**9))


@pytest.fixture(scope="module")
def table():
    return datasets.gaussian(30_000, 80, flipped=0.05)


@pytest.fixture
def workers(monkeypatch):
    """Allow two threads on any machine. Lists the thread of each task that the caller did not run itself."""
    ran = []

    class Recording(threads.ThreadPoolExecutor):
        def submit(self, task, *given):
            return super().submit(lambda: (ran.append(threading.get_ident()), task(*given))[1])

    monkeypatch.setattr(threads, "ThreadPoolExecutor", Recording)
    monkeypatch.setattr(threads, "_CORES", 2)
    monkeypatch.setattr(threads, "_blas", list)
    return ran


def test_tasks_run_at_the_same_time(workers):
    meeting = threading.Barrier(2, timeout=60)
    assert sorted(shared(lambda first, stop: meeting.wait(), 100, 10**9)) == [0, 1]


def test_limits_are_kept():
    with threadpool_limits(1):
        assert threads_used() == 1
    with limited_to(1):
        assert threads_used() == 1
    with limited_to(-10_000):
        assert threads_used() == 1


def test_one_job_starts_no_thread(table, monkeypatch):
    monkeypatch.setattr("novikoff.loops.threads.ThreadPoolExecutor", lambda _: pytest.fail("a thread was started"))
    X, y = table
    assert nk.Perceptron(n_jobs=1).fit(X, y).mistake_bound(X, y).bound == np.inf
    assert nk.Perceptron(n_jobs=1, keep="pocket").partial_fit(X, y).score(X, y) > 0.8
    many = nk.Perceptron(n_jobs=1).partial_fit(X[:800], np.arange(800) % 40)
    assert len(many.predict(X[:800])) == 800


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("n_classes", [2, 4])
def test_results_do_not_depend_on_threads(table, workers, order, n_classes):
    X, y = np.asarray(table[0], order=order), table[0][:, :n_classes].argmax(axis=1) * table[1]
    one, all_cores = (nk.Perceptron(n_jobs=n_jobs).fit(X, y) for n_jobs in (1, -1))
    assert np.array_equal(one.coef_, all_cores.coef_)
    workers.clear()
    scores = one.decision_function(X)
    assert not workers
    assert np.array_equal(scores, all_cores.decision_function(X))
    assert set(workers) - {threading.get_ident()}
    assert np.allclose(one.decision_function(X), (X @ one.coef_.T + one.intercept_).squeeze())
    assert np.array_equal(one.predict(X), all_cores.predict(table[0]))
    assert nk.verify(all_cores.verdict_.certificate, X, y)


@pytest.mark.parametrize("order", "CF")
def test_the_first_bad_cell_is_named(table, order):
    model, X = nk.Perceptron().fit(*table), np.array(table[0], order=order)
    X[20_000, 3], X[29_000, 1] = np.inf, np.nan
    with pytest.raises(nk.InputError, match="infinity at row 20000, column 3"):
        model.predict(X)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")  # Other tests leave Dask's and Polars' threads.
def test_no_thread_outlives_a_call_so_a_fork_is_safe(table):
    before, model = set(threading.enumerate()), nk.Perceptron().fit(*table)
    expected = model.predict(table[0])
    assert set(threading.enumerate()) <= before
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(model.predict, [table[0]]).get(60), expected)
