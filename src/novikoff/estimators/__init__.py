"""Estimators that fit scikit-learn. The only package that imports it."""
