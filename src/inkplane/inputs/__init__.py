"""What callers pass, as checked numbers and colors."""
