"""The model file: weights, and how to turn a table into the columns that they expect."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from novikoff.errors import InputError
from novikoff.files.coding import Column, cells_of, code, coded_names
from novikoff.files.documents import FilePath, Json, read_document, write_document
from novikoff.files.inference import ANY_UNIT
from novikoff.files.opening import open_partitions
from novikoff.files.options import HIGHEST_INDEX, ReadOptions
from novikoff.files.reader import Dataset, naming_lines
from novikoff.files.schema import scan_schema
from novikoff.files.selection import Header, Selection, select_coded
from novikoff.files.sheet import Sheet
from novikoff.files.weights import read_weights, store_weights
from novikoff.proof.certificate import read_positions
from novikoff.text import shown
from novikoff.training.linear import LinearModel, Model

FORMAT, VERSION = "novikoff-model", 2
_REMEMBERED = ("missing", "parse_text", "day_first", "zero_based")


@dataclass(frozen=True)
class StoredModel:
    """A model from a file, with all that it needs to read new rows as the training rows were read.

    Attributes
    ----------
    model : Model
        The weights, or the support rows of a kernel or a vote.
    classes : tuple of str
        The labels. Of two, the second is positive.
    n_columns : int
        The number of columns, once coded.
    coding, source_columns, named, options
        As in the `Dataset` that it was trained on.
    """

    model: Model
    classes: tuple[str, ...]
    coding: tuple[Column, ...]
    n_columns: int
    source_columns: tuple[str, ...]
    named: bool
    options: ReadOptions

    def predict(
        self, path: FilePath, scores: bool = False, allow_unknown: bool = False, **options: Any
    ) -> pl.DataFrame:
        """One prediction for each row of a file, in order. A row dropped for missing cells gets none.

        Parameters
        ----------
        scores : bool
            Add a column for each score.
        allow_unknown : bool
            Code an unseen category as all zeros, instead of refusing it.
        options
            The keywords of `read_table`.
        """
        return pl.concat(self.predictions(Path(path), ReadOptions(**options), False, scores, allow_unknown))

    def predictions(
        self, path: Path, given: ReadOptions, stream: bool | None, scores: bool, allow_unknown: bool
    ) -> Iterator[pl.DataFrame]:
        """What `predict` gives, a partition at a time.

        Parameters
        ----------
        given : ReadOptions
            How to read the file, where that differs from how the training rows were read.
        stream : bool or None
            Whether to scan the file, or load it whole. None lets its size decide.
        scores, allow_unknown : bool
            As in `predict`.
        """
        given = ReadOptions(**{name: getattr(self.options, name) for name in _REMEMBERED} | given.given())
        categories = any(column.levels for column in self.coding)
        partitions = open_partitions(path, given, lambda names: names * categories, stream)
        schema = scan_schema(partitions, given, self._select, predicting=True)
        matched = zip(self.coding, schema.selection.features, strict=True)
        coding = tuple(replace(column, name=name) for column, name in matched)
        return (self._predict_sheet(sheet, coding, scores, allow_unknown) for sheet in schema.typed_partitions())

    def _predict_sheet(
        self, sheet: Sheet, coding: tuple[Column, ...], scores: bool, allow_unknown: bool
    ) -> pl.DataFrame:
        sheet = sheet.take(whole := sheet.complete_rows())
        X = code(sheet, coding, len(whole), allow_unknown)
        if not coding:
            if X.shape[1] > self.n_columns and not isinstance(self.model, LinearModel) and not allow_unknown:
                raise InputError("The file has indices that the model has not seen. See --allow-unknown.")
            X = sparse.csr_array(X, copy=True)
            X.resize(X.shape[0], self.n_columns)  # A column that training never met has a weight of zero.
        found = np.zeros((len(whole), len(self.classes) if len(self.classes) > 2 else 1))
        winners = np.zeros(len(whole), np.int64)
        if whole.any():
            with naming_lines(sheet.lines):
                found[whole], winners[whole] = self.model.predict(cells_of(X, self.coding))
        columns = [pl.Series("prediction", self.classes).gather(winners)]
        names = ["score"] if found.shape[1] == 1 else [f"score {label}" for label in self.classes]
        columns += [pl.Series(name, own) for name, own in zip(names, found.T, strict=True) if scores]
        return pl.DataFrame([column.scatter(np.flatnonzero(~whole), None) for column in columns])

    def _select(self, header: Header) -> Selection:
        """Columns go by name. Where either file had no header they go by position, with or without the label."""
        if header.svmlight == bool(self.coding):
            raise InputError(f"The model needs {'a table with columns' if self.coding else 'an svmlight file'}.")
        if header.svmlight or (self.named and header.named):
            return select_coded(header, self.coding)
        wanted = {column.name for column in self.coding}
        unlabelled = [name for name in self.source_columns if name != self.options.label]
        layouts = (self.source_columns, unlabelled, [name for name in self.source_columns if name in wanted])
        # A data frame's index is only in the way.
        for names in header.names, [name for name in header.names if name not in header.on_request]:
            for layout in layouts:
                if len(layout) == len(names):
                    own = dict(zip(layout, names, strict=True))
                    coding = (replace(column, name=own.get(column.name, column.name)) for column in self.coding)
                    return select_coded(header, tuple(coding))
        trained = len(self.source_columns)
        raise InputError(f"The file has {len(header.names)} columns, but the model was trained on {trained}.")


def stored_model(model: Model, classes: tuple[str, ...], data: Dataset) -> StoredModel:
    options = replace(data.options, label=data.label)
    return StoredModel(model, classes, data.coding, data.table.n_columns, data.source_columns, data.named, options)


def save_model(stored: StoredModel, path: FilePath) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "classes": stored.classes,
        "coding": [asdict(column) for column in stored.coding],
        "n_columns": stored.n_columns,
        "source_columns": stored.source_columns,
        "named": stored.named,
        "options": {name: getattr(stored.options, name) for name in ("label", *_REMEMBERED)},
    }
    write_document(document | store_weights(stored.model), path)


def _from_version_1(document: Json) -> Json:
    """Version 1 parsed all text as in CSV, and took a duration in any unit for a number."""
    coding = [own | {"unit": ANY_UNIT if own["kind"] == "number" else None} for own in document["coding"]]
    return document | {"coding": coding, "options": document["options"] | {"parse_text": True}}


def load_model(path: FilePath) -> StoredModel:
    """Open a model that `novikoff train -o` stored. Its `predict` takes a file."""
    document = read_document(path, FORMAT, VERSION)
    try:
        document = _from_version_1(document) if document["version"] == 1 else document
        coding = tuple(Column(**own | {"levels": tuple(own["levels"])}) for own in document["coding"])
        n_columns = int(read_positions([document["n_columns"]], HIGHEST_INDEX + 2, 1)[0])
        classes, source = tuple(map(str, document["classes"])), tuple(map(str, document["source_columns"]))
        repeats = any(len(set(own)) < len(own) for own in (classes, source, [column.name for column in coding]))
        if repeats or len(classes) < 2 or (coding and len(coded_names(coding)) != n_columns):
            raise ValueError("its classes and columns do not fit together")
        model, options = read_weights(document, len(classes), n_columns), ReadOptions(**document["options"])
        return StoredModel(model, classes, coding, n_columns, source, bool(document["named"]), options)
    except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise InputError(f"{shown(path)} is a damaged model ({type(error).__name__}: {shown(error)}).") from None
