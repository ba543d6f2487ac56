"""Certificates and models are stored as versioned JSON, so opening one can run no code."""

import json
import os
from pathlib import Path
from typing import Any

from novikoff.errors import InputError
from novikoff.files.writing import replacing
from novikoff.proof import certificate as certificates

FilePath = str | os.PathLike[str]
Json = dict[str, Any]


def write_document(document: Json, path: FilePath) -> None:
    """One key to a line, so that people can read the short ones."""
    entries = (f" {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in document.items())
    with replacing(path) as file:
        file.write(("{\n" + ",\n".join(entries) + "\n}\n").encode())


def read_document(path: FilePath, name: str, version: int) -> Json:
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError, RecursionError:
        what = name.removeprefix("novikoff-")
        raise InputError(f"{path} is not a Novikoff {what}, or is damaged: it is not valid JSON.") from None
    try:
        certificates.require_format(document, name, version)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return document


def save_certificate(certificate: certificates.Certificate, path: FilePath) -> None:
    """Store a result's certificate as JSON. A failed write leaves any old file whole.

    Parameters
    ----------
    certificate : dict
        The `certificate` of a result.
    """
    certificates.require_format(certificate, certificates.FORMAT, certificates.VERSION)
    write_document(certificate, path)


def load_certificate(path: FilePath) -> certificates.Certificate:
    """Read a stored certificate, for `verify`."""
    return read_document(path, certificates.FORMAT, certificates.VERSION)
