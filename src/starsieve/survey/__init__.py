"""Big runs: partitions, resume, local cores or Dask, downloads."""
