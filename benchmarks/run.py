"""Run Novikoff and its peers side by side, check every answer, and print the ratios."""

import argparse
import warnings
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
    for job in (
        *(
            rule.two_classes,
            family.many_classes,
            family.one_row,
            family.kernel,
            family.accuracy,
            freund_schapire.published,
        ),
        *(verdicts.verdict, verdicts.boolean, verdicts.pairs, verdicts.margin, verdicts.memory),
        *(
            regression.separation,
            regression.logit,
            rule.long_runs,
            rule.audit,
            reading.files,
            large.generated,
            large.capped,
            large.workers,
            interfaces.dense_peers,
            interfaces.one_pass,
            interfaces.default_fit,
            interfaces.batch_predict,
            interfaces.start_up,
        ),
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}; by default, all")
    parser.add_argument("--data", type=Path, help="the folder of public data sets, to add them")
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    warnings.simplefilter("ignore", ConvergenceWarning)
    for name in arguments.jobs or JOBS:
        JOBS[name](arguments.data)
    print(f"\nTargets missed: {Comparison.missed}")
