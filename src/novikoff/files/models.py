"""The model file."""

from dataclasses import dataclass

import numpy as np

from novikoff.files.documents import FilePath, read_document, write_document
from novikoff.proof.certificate import read_numbers
from novikoff.proof.errors import InputError
from novikoff.training.model import LinearModel

FORMAT, VERSION = "novikoff-model", 1


@dataclass(frozen=True)
class StoredModel:
    model: LinearModel
    classes: tuple[str, ...]
    columns: tuple[str, ...]


def save_model(stored: StoredModel, path: FilePath) -> None:
    weights = np.column_stack([stored.model.coef, stored.model.intercept]).tolist()
    header = {"format": FORMAT, "version": VERSION}
    write_document({**header, "classes": stored.classes, "columns": stored.columns, "weights": weights}, path)


def load_model(path: FilePath) -> StoredModel:
    document = read_document(path, FORMAT, VERSION)
    try:
        columns = tuple(map(str, document["columns"]))
        weights = read_numbers(document["weights"], 1, len(columns) + 1).astype(np.float64)
        negative, positive = map(str, document["classes"])
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is a damaged model ({type(error).__name__}: {error}).") from None
    return StoredModel(LinearModel(weights[:, :-1], weights[:, -1]), (negative, positive), columns)
