"""This machine's GPUs and storage, and what GPUs' names mean."""
