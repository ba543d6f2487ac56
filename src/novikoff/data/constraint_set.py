"""All that the solver and the checker ask of a problem. Its constraints need never be listed."""

from typing import NamedTuple, Protocol

import numpy as np

from novikoff.data.constraints import Constraints, Question
from novikoff.data.plane import Plane


class Worst(NamedTuple):
    """The constraints with the lowest margins. If any constraint fails, one that does is among them."""

    constraints: Constraints
    margins: np.ndarray
    failed: bool
    floor: float  # Every true margin is at least this.


class ConstraintSet(Protocol):
    @property
    def question(self) -> Question:
        """How a constraint's row and sides make its z."""

    @property
    def n_columns(self) -> int: ...

    @property
    def n_constraints(self) -> int: ...

    def fetch(self, ids: np.ndarray) -> Constraints:
        """Those of these constraints that exist, in ascending order."""

    def worst(self, plane: Plane, level: float, count: int) -> Worst:
        """Prove that every margin exceeds `level`, or find up to `count` constraints, of which one does not."""

    def sample(self, count: int) -> Constraints:
        """About `count` constraints to start from."""
