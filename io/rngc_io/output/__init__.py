"""The output folder: the schemas of its tables, and publishing."""
