"""The coverage of fills and clips in a tile."""
