"""How a job is timed. It needs only the standard library, so that every environment uses the same method."""

import contextlib
import math
import time


def best_time(job, seconds=0.5, most=25, on_compile=contextlib.nullcontext):
    """The best time of several runs, and the answer. A first run that had to compile does not count."""
    best, spent, runs, warmed = math.inf, 0.0, 0, False
    while runs < 2 or (spent < seconds and runs < most):
        compilations = []
        with on_compile(lambda: compilations.append(1)):
            start = time.perf_counter()
            answer = job()
            taken = time.perf_counter() - start
        if compilations and not warmed:
            warmed = True
            continue
        best, spent, runs = min(best, taken), spent + taken, runs + 1
        if taken > 5:
            break
    return best, answer
