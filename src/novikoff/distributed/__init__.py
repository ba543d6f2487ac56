"""Tables whose parts live on Dask workers. The only package that imports Dask."""
