"""Time contenders side by side, and print how they compare."""

from functools import partial
from statistics import geometric_mean

from timing import best_time

from novikoff.loops.compiler import on_compile

timed = partial(best_time, on_compile=on_compile)


def check(condition, message):
    if not condition:
        raise SystemExit(f"Wrong answer: {message}")


def duration(seconds):
    return (
        f"{seconds:.3g} s"
        if seconds >= 1
        else f"{seconds * 1e3:.3g} ms"
        if seconds >= 1e-4
        else f"{seconds * 1e6:.3g} µs"
    )


class Comparison:
    """One Markdown table. A ratio is the peer's time over ours."""

    missed = 0

    def __init__(self, title):
        self.ratios = []
        print(f"\n## {title}\n\n| Case | Novikoff | Peer | Ratio | Note |\n|---|---|---|---|---|", flush=True)

    def add(self, case, ours, peer, note=""):
        if peer is None:
            print(f"| {case} | {duration(ours)} | | | {note} |", flush=True)
            return
        self.ratios.append(peer / ours)
        print(f"| {case} | {duration(ours)} | {duration(peer)} | {peer / ours:.3g} | {note} |", flush=True)

    def finish(self, mean=None, least=None):
        if not self.ratios:
            print("\nNo peer ran, so there are no ratios.", flush=True)
            return
        average, lowest = geometric_mean(self.ratios), min(self.ratios)
        print()
        target("Geometric mean", average, at_least=mean)
        target("Lowest", lowest, at_least=least)


def target(name, value, at_least=None, at_most=None):
    if at_least is None and at_most is None:
        print(f"{name}: {value:.3g}", flush=True)
        return
    met = value >= at_least if at_most is None else value <= at_most
    wanted = f"at least {at_least:.3g}" if at_most is None else f"at most {at_most:.3g}"
    Comparison.missed += not met
    print(f"{name}: {value:.3g} (target {wanted}: {'met' if met else 'MISSED'})", flush=True)
