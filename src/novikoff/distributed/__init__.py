"""Tables whose partitions live on Dask workers. The only package that imports Dask."""
