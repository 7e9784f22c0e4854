"""Lmod and Environment Modules: what is loaded, and which module set what."""
