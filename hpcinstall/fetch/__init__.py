"""Bring a source to the login node: an archive, a git URL, and patches. None of the project's code is run."""
