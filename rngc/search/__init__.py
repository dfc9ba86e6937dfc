"""The search for the sources of one target, and its presets."""
