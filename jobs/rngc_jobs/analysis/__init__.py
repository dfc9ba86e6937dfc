"""What the links mean in minutes, and how they change from month to month."""
