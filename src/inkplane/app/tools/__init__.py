"""What the pen and the keys do to the board."""
