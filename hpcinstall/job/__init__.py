"""The steps that job.sbatch calls on the node."""
