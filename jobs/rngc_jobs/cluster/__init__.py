"""Starting, joining and watching a Dask cluster. Nothing here knows of flights."""

from rngc_jobs.cluster.joining import connect

__all__ = ["connect"]
