"""From one month's flights to its tables. It knows neither Dask nor files."""
