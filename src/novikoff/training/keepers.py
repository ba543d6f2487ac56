"""Where pickles of release 0.1.0 look for the weight policies."""

from novikoff.training.policies import Average, Ballots, Pocket, Sums

__all__ = ["Average", "Ballots", "Pocket", "Sums"]
