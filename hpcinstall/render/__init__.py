"""Write a Plan out as a plan directory."""
