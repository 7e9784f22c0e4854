"""What a built tree really contains and loads."""
