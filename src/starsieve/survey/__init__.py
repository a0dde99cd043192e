"""Big runs: partitions, resume, local cores or Dask, downloads."""

from starsieve.survey.mapping import classify_partition, partitions

__all__ = ["classify_partition", "partitions"]
