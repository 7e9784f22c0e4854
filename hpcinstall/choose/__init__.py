"""Choose the modules that a build needs and the user has not loaded."""
