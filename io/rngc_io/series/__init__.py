"""Any table of time series, as users save it."""
