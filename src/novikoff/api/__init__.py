"""The public functions. Only here may an argument be anything: each turns it into a table and hands that on.

Parameters
----------
X : array, sparse matrix, data frame or table in partitions
    One row for each example. The `.table` of a `Dataset` stands for both X and y.
y : array-like or str
    One label for each row. For a lazy or Dask frame, it may be a column's name.
fit_intercept : bool
    Whether rows get the constant feature x0 = 1. If not, the plane passes through the origin.
positive : label or None
    The class to set against the rest. Without it, three or more classes are taken jointly.
max_work : float
    The search's budget, in multiplications. When it runs out, the answer is "undecided".
lines : sequence of int or None
    Each row's line in its file, to name rows by. Without it they are counted from 0.
path : str or path
    The file to read or write.
"""
