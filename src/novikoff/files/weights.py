"""A model's numbers as JSON data, and back. Compiled loops trust their input, so reading checks everything."""

from dataclasses import asdict

import numpy as np
from scipy import sparse

from novikoff.data.matrices import FeatureMatrix, Matrix, dense
from novikoff.files.documents import Json
from novikoff.proof.certificate import read_numbers, read_positions
from novikoff.training.batch import Updates
from novikoff.training.kernels import Kernel, KernelModel
from novikoff.training.linear import LinearModel, Model


def store_weights(model: Model) -> Json:
    if isinstance(model, LinearModel):
        return {"weights": np.column_stack([model.coef, model.intercept]).tolist()}
    assert isinstance(model, KernelModel)
    support = sparse.csr_array(model.support)
    return {
        "kernel": asdict(model.kernel),
        "run": {"keep": model.keep, "joint": model.joint, "x0": model.x0, "n_visits": model.n_visits},
        "support": {part: getattr(support, part).tolist() for part in ("indptr", "indices", "data")},
        "updates": {part: values.tolist() for part, values in model.updates._asdict().items()},
    }


def read_weights(document: Json, n_classes: int, n_columns: int) -> Model:
    """Raises KeyError, TypeError or ValueError if the document is damaged."""
    n_vectors = n_classes if n_classes > 2 else 1
    if "kernel" not in document:
        return LinearModel.of(read_numbers(document["weights"], n_vectors, n_columns + 1).astype(np.float64))
    kernel, run, stored = Kernel(**document["kernel"]), document["run"], document["updates"]
    if run["keep"] not in ("last", "averaged", "voted") or run["x0"] not in (0, 1):
        raise ValueError("expected a known way of keeping weights")
    support = _read_support(document["support"], 1 if kernel.name == "precomputed" else n_columns)
    if kernel.name == "precomputed":
        read_positions(support[:, 0].astype(np.int64).tolist(), n_columns)
    n_visits = int(read_positions([run["n_visits"]], 2**62, 1)[0])
    updates = Updates(
        read_positions(stored["visits"], n_visits),
        read_positions(stored["rows"], support.shape[0]),
        read_positions(stored["vectors"], n_vectors).astype(np.int32),
        read_numbers(stored["steps"], len(stored["steps"])).astype(np.float64),
    )
    if len(set(map(len, updates))) != 1:
        raise ValueError("expected lists of equal length for the updates")
    joint = bool(run["joint"]) and n_vectors > 1
    return KernelModel(kernel, support, updates, n_visits, n_vectors, joint, float(run["x0"]), run["keep"])


def _read_support(stored: Json, n_columns: int) -> Matrix:
    indices = read_positions(stored["indices"], n_columns)
    data = read_numbers(stored["data"], len(indices)).astype(np.float64)
    indptr = read_positions(stored["indptr"], len(indices) + 1)
    support = FeatureMatrix(sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, n_columns))).rows()
    return dense(support) if n_columns == 1 or 20 * support.size > support.shape[0] * n_columns else support
