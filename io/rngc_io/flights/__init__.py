"""From flight files to months of flights: `discover`, then `reader`, then `month`."""
