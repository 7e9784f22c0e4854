"""Detect the machine's GPUs."""
