"""Short programs that show what inkplane does."""
