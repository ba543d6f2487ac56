"""Compiled passes over rows. The only package that imports Numba."""
