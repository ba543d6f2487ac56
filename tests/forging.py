"""What a forger of certificates needs."""

import numpy as np

import novikoff as nk
from novikoff.data.table import Block
from novikoff.proof.fingerprint import as_text, fingerprint


def refitted(certificate, X, labels):
    """With the fingerprint that a forger would work out. `labels` are places in its classes."""
    labels = np.array(labels, np.int32)
    labels[certificate["left_out"]] = -1
    X = np.array(X, float)
    stamp = as_text(fingerprint(Block(0, X, labels)))
    return certificate | {"n_rows": len(X), "n_columns": X.shape[1], "fingerprint": stamp}


def reason(certificate, *data, **options):
    claim = nk.proved_claim(certificate, *data, **options)
    assert nk.verify(certificate, *data, **options) is claim.holds is bool(claim)
    return claim.reason or "it holds"
