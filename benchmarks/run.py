"""Run Novikoff and its peers side by side, check every answer, and print the ratios."""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import family
import freund_schapire
import interfaces
import large
import reading
import regression
import rule
import verdicts
from harness import Comparison
from sklearn.exceptions import ConvergenceWarning

JOBS = {
    job.__name__: job
    for jobs in (
        (rule.two_classes, rule.long_runs, rule.audit),
        (family.many_classes, family.one_row, family.kernel, family.accuracy, freund_schapire.published),
        (verdicts.verdict, verdicts.boolean, verdicts.pairs, verdicts.margin, verdicts.memory),
        (regression.separation, regression.logit, reading.files, large.generated, large.capped, large.workers),
        (interfaces.dense_peers, interfaces.one_pass, interfaces.default_fit, interfaces.batch_predict),
        (interfaces.start_up,),
    )
    for job in jobs
}


def run(name, folder):
    warnings.simplefilter("ignore", ConvergenceWarning)
    JOBS[name](folder)
    return Comparison.missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}; by default, all")
    parser.add_argument("--data", type=Path, help="the folder of public data sets, to add them")
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # No job inherits another's memory or threads.
        missed = sum(pool.submit(run, name, arguments.data).result() for name in arguments.jobs or JOBS)
    print(f"\nTargets missed: {missed}")
