"""What every result can do."""

import html
import os
from collections.abc import Sequence
from typing import Any

lazy from plotly.graph_objects import Figure

lazy from novikoff.report.page import figures, save_html  # The one arrow that points up: a page shows any result.


class Printable:
    """Shows its summary in a terminal and in a notebook."""

    def summary(self, lines: Sequence[int] | None = None) -> str:
        """The result in words. `lines` gives each row's line in its file."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(self.summary())}</pre>'


class Reportable(Printable):
    """Can also be drawn. It refers to its table for that, but never takes it along into a pickle."""

    _problem: Any = None

    def save_html(self, path: str | os.PathLike[str], X: Any = None, y: Any = None) -> None:
        """Write one page that works offline. A result that no longer has its rows draws them if given X and y."""
        save_html(self, path, X, y)

    def figures(self, X: Any = None, y: Any = None) -> dict[str, Figure]:
        """The page's Plotly figures, by name."""
        return figures(self, X, y)

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_problem": None}
