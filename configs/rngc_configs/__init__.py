"""The job's typed, validated settings."""
