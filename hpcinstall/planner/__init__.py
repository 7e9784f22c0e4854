"""The Plan, and the pure functions that make one from what the readers found."""
