"""Build GPU software on a Slurm cluster from the modules you have loaded.

The public Python API is `__version__` alone. Programs use the command line and its JSON.
"""

__version__ = "0.1.0"
