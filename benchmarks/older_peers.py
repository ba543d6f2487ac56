"""Peers with no build for our Python. `older_python.py` runs this file under an older one.

Each function does any preparation that is not to be timed, and returns the job. The two environments have their own
library versions, so arguments and answers are plain values or NumPy arrays.
"""

import pickle
import sys
from pathlib import Path

from timing import best_time


def mlpack_perceptron(X, y, passes):
    import mlpack

    def job():
        mlpack.perceptron(training=X, labels=y, max_iterations=passes)

    return job


if __name__ == "__main__":
    exchange = Path(sys.argv[1])
    name, arguments = pickle.loads(exchange.read_bytes())
    exchange.write_bytes(pickle.dumps(best_time(globals()[name](*arguments))))
