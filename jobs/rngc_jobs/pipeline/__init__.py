"""From flights to published tables, on a Dask cluster."""
