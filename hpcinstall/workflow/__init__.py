"""What each command does: call the readers, the planner and Slurm in order. Prints nothing."""
