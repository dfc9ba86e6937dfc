"""What users run: the pipeline, its analysis, the simulator, the report and the CLI."""
