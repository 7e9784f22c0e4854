"""Find CUDA, libraries and compilers in an environment, from their files."""
