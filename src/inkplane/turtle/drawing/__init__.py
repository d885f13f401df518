"""What turtles have drawn, and frames of it."""
