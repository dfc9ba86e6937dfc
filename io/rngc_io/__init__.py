"""Files: flight layouts, the lake, the output tables and downloads."""
