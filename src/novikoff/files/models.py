"""The model file."""

from dataclasses import dataclass

from novikoff.files.documents import FilePath, read_document, write_document
from novikoff.files.weights import read_weights, store_weights
from novikoff.proof.errors import InputError
from novikoff.training.linear import Model

FORMAT, VERSION = "novikoff-model", 1


@dataclass(frozen=True)
class StoredModel:
    model: Model
    classes: tuple[str, ...]
    columns: tuple[str, ...]


def save_model(stored: StoredModel, path: FilePath) -> None:
    header = {"format": FORMAT, "version": VERSION, "classes": stored.classes, "columns": stored.columns}
    write_document(header | store_weights(stored.model), path)


def load_model(path: FilePath) -> StoredModel:
    document = read_document(path, FORMAT, VERSION)
    try:
        columns, classes = tuple(map(str, document["columns"])), tuple(map(str, document["classes"]))
        return StoredModel(read_weights(document, len(classes), len(columns)), classes, columns)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is a damaged model ({type(error).__name__}: {error}).") from None
