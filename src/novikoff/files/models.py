"""The model file: weights, and how to turn a table into the columns that they expect."""

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from novikoff.files.coding import Column, cells_of, code, coded_names
from novikoff.files.documents import FilePath, read_document, write_document
from novikoff.files.options import HIGHEST_INDEX, ReadOptions
from novikoff.files.reader import Dataset, complete_rows, naming_lines, open_sheet
from novikoff.files.sheet import Sheet
from novikoff.files.values import Typist
from novikoff.files.weights import read_weights, store_weights
from novikoff.proof.certificate import read_positions
from novikoff.proof.errors import InputError
from novikoff.separability.wording import listed, shown
from novikoff.training.linear import LinearModel, Model

FORMAT, VERSION = "novikoff-model", 1
_REMEMBERED = ("missing", "day_first", "zero_based")


@dataclass(frozen=True)
class StoredModel:
    model: Model
    classes: tuple[str, ...]
    coding: tuple[Column, ...]  # Empty for svmlight.
    n_columns: int
    source_columns: tuple[str, ...]
    named: bool
    options: ReadOptions

    def predict(
        self, path: str | os.PathLike[str], scores: bool = False, allow_unknown: bool = False, **options: Any
    ) -> pl.DataFrame:
        """One prediction for each row of a file, in order. A row dropped for missing cells gets none."""
        settled = self.settle(ReadOptions(**options))
        sheet, X, _ = open_sheet(Path(path), settled, self.text_columns)
        return self.predict_sheet(sheet, X, settled, scores, allow_unknown)

    def settle(self, options: ReadOptions) -> ReadOptions:
        """Read new rows as the training rows were, unless told otherwise."""
        unsaid = (name for name in _REMEMBERED if getattr(options, name) in (None, ()))
        return replace(options, **{name: getattr(self.options, name) for name in unsaid})

    def text_columns(self, names: list[str]) -> list[str]:
        return names if any(column.levels for column in self.coding) else []

    def predict_sheet(
        self, sheet: Sheet, X: Any, options: ReadOptions, scores: bool, allow_unknown: bool
    ) -> pl.DataFrame:
        if (X is None) == (not self.coding):
            raise InputError(f"The model needs {'a table with columns' if self.coding else 'an svmlight file'}.")
        whole = np.ones(len(sheet.lines), bool)
        if X is None:
            sheet = self._matched(sheet)
            kinds = {column.name: column.holds for column in self.coding}
            sheet = replace(sheet, frame=pl.DataFrame(Typist(sheet, options).typed(list(kinds), kinds)))
            for column in self.coding:
                if (sheet.frame[column.name].dtype == pl.Datetime) != (column.holds == "date"):
                    raise InputError(f"Column {shown(column.name)} must hold a {column.holds}, as it did in training.")
            sheet = sheet.take(whole := complete_rows(sheet, options))
            X = code(sheet, self.coding, len(whole), allow_unknown)
        elif X.shape[1] > self.n_columns and not isinstance(self.model, LinearModel) and not allow_unknown:
            raise InputError("The file has indices that the model has not seen. See --allow-unknown.")
        else:  # A column that training never met has a weight of zero.
            X = sparse.csr_array(X, copy=True)
            X.resize(X.shape[0], self.n_columns)
        found = np.zeros((len(whole), len(self.classes) if len(self.classes) > 2 else 1))
        winners = np.zeros(len(whole), np.int64)
        if whole.any():
            with naming_lines(sheet.lines):
                found[whole], winners[whole] = self.model.predict(cells_of(X, self.coding))
        columns = [pl.Series("prediction", self.classes).gather(winners)]
        names = ["score"] if found.shape[1] == 1 else [f"score {label}" for label in self.classes]
        columns += [pl.Series(name, own) for name, own in zip(names, found.T, strict=True) if scores]
        return pl.DataFrame([column.scatter(np.flatnonzero(~whole), None) for column in columns])

    def _matched(self, sheet: Sheet) -> Sheet:
        """Columns go by name. Where either file had no header they go by position, with or without the label."""
        wanted, frame = [column.name for column in self.coding], sheet.frame
        if not (self.named and sheet.named):
            unlabelled = [name for name in self.source_columns if name != self.options.label]
            layouts = (self.source_columns, unlabelled, [name for name in self.source_columns if name in wanted])
            names = next((layout for layout in layouts if len(layout) == frame.width), None)
            if names is None:
                raise InputError(
                    f"The file has {frame.width} columns, but the model was trained on {len(self.source_columns)}."
                )
            frame = frame.rename(dict(zip(frame.columns, names, strict=True)))
        if absent := [name for name in wanted if name not in frame]:
            raise InputError(f"The file lacks columns that the model needs: {listed(absent)}.")
        return replace(sheet, frame=frame)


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


def load_model(path: FilePath) -> StoredModel:
    """Open a model that `novikoff train -o` stored. Its `predict` takes a file."""
    document = read_document(path, FORMAT, VERSION)
    try:
        coding = tuple(Column(own["name"], own["kind"], tuple(own["levels"])) for own in document["coding"])
        n_columns = int(read_positions([document["n_columns"]], HIGHEST_INDEX + 2, 1)[0])
        classes, source = tuple(map(str, document["classes"])), tuple(map(str, document["source_columns"]))
        lists = classes, source, [column.name for column in coding]
        if (
            len(classes) < 2
            or (coding and len(coded_names(coding)) != n_columns)
            or any(len(set(own)) < len(own) for own in lists)
        ):
            raise ValueError("its classes and columns do not fit together")
        model, options = read_weights(document, len(classes), n_columns), ReadOptions(**document["options"])
        return StoredModel(model, classes, coding, n_columns, source, bool(document["named"]), options)
    except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise InputError(f"{shown(path)} is a damaged model ({type(error).__name__}: {shown(error)}).") from None
